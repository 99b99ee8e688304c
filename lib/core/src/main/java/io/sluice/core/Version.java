package io.sluice.core;

import java.util.Objects;

/** Sluice's own, as its jar states it. */
public final class Version {
    public static final String CURRENT =
            Objects.requireNonNullElse(Version.class.getPackage().getImplementationVersion(), "unpackaged");

    private Version() {}
}
