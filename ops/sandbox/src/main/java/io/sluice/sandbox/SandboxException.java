package io.sluice.sandbox;

/** A sandbox that cannot be set up. The message is for the user. */
public final class SandboxException extends RuntimeException {
    private static final long serialVersionUID = 1;

    SandboxException(String message) {
        super(message);
    }

    SandboxException(String message, Throwable cause) {
        super(message + ": " + cause, cause);
    }
}
