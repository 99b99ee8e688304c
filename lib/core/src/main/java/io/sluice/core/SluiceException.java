package io.sluice.core;

import static java.util.Objects.requireNonNull;

/** A failure whose message is written for the user: what failed, where, and what to do. */
public class SluiceException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public SluiceException(String message) {
        super(message);
    }

    public SluiceException(String message, Throwable cause) {
        super(message, cause);
    }

    @Override
    public String getMessage() {
        return requireNonNull(super.getMessage());
    }
}
