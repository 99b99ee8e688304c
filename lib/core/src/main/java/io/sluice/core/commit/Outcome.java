package io.sluice.core.commit;

import io.sluice.core.protocol.Decision;
import io.sluice.core.protocol.Load;
import java.util.List;

/**
 * How a load was committed.
 *
 * @param load the run that committed, which is an earlier one if the load was repeated
 */
public record Outcome(Load load, Decision decision, List<String> warnings) {}
