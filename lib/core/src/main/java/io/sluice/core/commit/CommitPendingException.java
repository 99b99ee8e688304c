package io.sluice.core.commit;

import io.sluice.core.SluiceException;
import io.sluice.core.protocol.Load;

/** A load that is, or may be, past its commit point. Nothing may be cleaned up: resuming settles it. */
public final class CommitPendingException extends SluiceException {
    private static final long serialVersionUID = 1;

    private final String loadId;

    CommitPendingException(Load load, String state, SluiceException cause) {
        super(
                "load %s %s: %s; to finish it, run `sluice loads resume %1$s` with the same --table, or load again with the id %1$s"
                        .formatted(load.id(), state, cause.getMessage()),
                cause);
        this.loadId = load.id();
    }

    public String loadId() {
        return loadId;
    }
}
