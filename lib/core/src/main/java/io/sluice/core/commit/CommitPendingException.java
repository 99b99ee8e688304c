package io.sluice.core.commit;

import io.sluice.core.SluiceException;

/** A load that is, or may be, past its commit point. Nothing may be cleaned up: resuming settles it. */
public final class CommitPendingException extends SluiceException {
    private static final long serialVersionUID = 1;

    CommitPendingException(Load load, String state, SluiceException cause) {
        super(
                "load " + load.id() + " " + state + ": " + cause.getMessage()
                        + "; do not load the input again, but run `sluice loads resume " + load.id()
                        + "` with the same --table",
                cause);
    }
}
