package io.sluice.core.load;

import io.sluice.core.plan.LoadPlan;
import io.sluice.core.protocol.StagedPart;
import java.io.Serializable;
import java.util.List;

/**
 * What every task of one pass over the input is given.
 *
 * @param uploads false for a pass that only takes the input's digest
 * @param digests whether the result needs a digest of the rows
 * @param samples whether the result needs a sample of them
 */
public record Task(LoadPlan plan, Uplink uplink, boolean uploads, boolean digests, boolean samples)
        implements Serializable {
    public Task through(Uplink other) {
        return new Task(plan, other, uploads, digests, samples);
    }

    /**
     * @param digest a sum over the rows, so that it does not depend on how they are split
     * @param sample a Native block of stored rows, or nothing
     */
    public record Result(List<StagedPart> parts, long digest, byte[] sample) implements Serializable {}
}
