package io.sluice.core.protocol;

import java.util.Locale;

/** How rows get to the nodes. The table's content is the same either way. */
public enum Route {
    /** As finished parts, through DataReceive. */
    PARTS,
    /** As sorted Native blocks, inserted into scratch tables. */
    INSERT;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
