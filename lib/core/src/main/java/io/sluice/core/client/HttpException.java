package io.sluice.core.client;

import io.sluice.core.SluiceException;

/** A refusal with its HTTP status, on either side of a call. */
public class HttpException extends SluiceException {
    public static final int BAD_REQUEST = 400;
    public static final int UNAUTHORIZED = 401;
    public static final int FORBIDDEN = 403;
    public static final int NOT_FOUND = 404;
    public static final int CONFLICT = 409;
    /** The bytes arrived damaged. */
    public static final int DAMAGED = 422;
    /** The node has too many parts or calls, or too little disk, for now. */
    public static final int BUSY = 429;

    /** Also stands for no answer at all. */
    public static final int UNAVAILABLE = 503;

    private static final long serialVersionUID = 1;

    private final int status;

    public HttpException(int status, String message) {
        super(message);
        this.status = status;
    }

    public HttpException(int status, String message, Throwable cause) {
        super(message, cause);
        this.status = status;
    }

    public int status() {
        return status;
    }

    /** Whether the same call may succeed later. */
    public boolean isTransient() {
        return status == BUSY || status == DAMAGED || (status >= 502 && status <= 504);
    }
}
