package io.sluice.analysis;

/** A request that cannot be answered, with a message for the caller. */
public final class AnalysisException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public AnalysisException(String message) {
        super(message);
    }
}
