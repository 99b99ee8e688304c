package io.sluice.core.type;

import io.sluice.core.SluiceException;

public final class UnsupportedTypeException extends SluiceException {
    private static final long serialVersionUID = 1;

    public UnsupportedTypeException(String type) {
        super("the type " + type + " is not supported yet");
    }
}
