package io.sluice.core.protocol;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;

/** @param upload a token that no other attempt has used */
public record StagedPart(Shipment content, String upload, long bytes) implements Serializable {
    public StagedPart {
        requireNonNull(content, "content");
        Names.token(upload);
    }
}
