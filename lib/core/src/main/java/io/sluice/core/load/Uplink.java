package io.sluice.core.load;

import io.sluice.core.client.Http;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.protocol.Shipment;
import io.sluice.core.protocol.StagedPart;
import java.io.Serializable;

/** How a task reaches the nodes. */
public interface Uplink extends Serializable {
    /** @param task spreads the tasks' evaluation over the nodes */
    Evaluator.Server server(int task);

    StagedPart upload(Shipment content, Http.BodyWriter body);
}
