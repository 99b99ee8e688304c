package io.sluice.core.protocol;

/** What happens to old rows. An overwrite replaces the partitions that the input has rows for, on every shard. */
public enum Mode {
    APPEND,
    /** For a table without materialized views. */
    OVERWRITE,
    OVERWRITE_KEEPING_VIEW_ROWS,
    /** The views' targets have the same partitions replaced. */
    OVERWRITE_REPLACING_VIEW_ROWS;

    public boolean overwrites() {
        return this != APPEND;
    }

    /** @param position in the table's {@link Flow} */
    public boolean replaces(int position) {
        return position == 0 ? overwrites() : this == OVERWRITE_REPLACING_VIEW_ROWS;
    }
}
