package io.sluice.core.protocol;

import java.util.List;

/**
 * Either "publish what was prepared" or "publish nothing". The first one that the first node records is final.
 *
 * @param input a digest that tells a repeated load from another with the same id
 */
public record Decision(boolean commit, String input, long rows, int parts, long bytes) {
    public static final Decision ABORT = new Decision(false, "", 0, 0, 0);

    /** @param parts each row once, though it may go to several replicas */
    public static Decision toCommit(String input, List<StagedPart> parts) {
        return new Decision(
                true,
                input,
                parts.stream().mapToLong(part -> part.content().inputRows()).sum(),
                parts.size(),
                parts.stream().mapToLong(StagedPart::bytes).sum());
    }
}
