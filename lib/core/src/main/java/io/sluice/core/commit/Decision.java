package io.sluice.core.commit;

import java.util.List;

/** Either "attach exactly these parts" or "attach none". The first one that the first node records is final. */
public record Decision(boolean commit, List<StagedPart> parts) {
    public static final Decision ABORT = new Decision(false, List.of());

    public Decision {
        parts = List.copyOf(parts);
    }

    public long rows() {
        return parts.stream().mapToLong(StagedPart::rows).sum();
    }

    public long bytes() {
        return parts.stream().mapToLong(StagedPart::bytes).sum();
    }
}
