package io.sluice.core.table;

/**
 * {@code <partition>_<first block>_<last block>_<level>}, and then its last mutation if it had one.
 *
 * @param mutation 0 for none
 */
public record PartName(String partition, long first, long last, long mutation) {
    public static PartName parse(String name) {
        String[] fields = name.split("_", -1);
        return new PartName(
                fields[0],
                Long.parseLong(fields[1]),
                Long.parseLong(fields[2]),
                fields.length > 4 ? Long.parseLong(fields[4]) : 0);
    }

    public static String partitionOf(String name) {
        return name.substring(0, name.indexOf('_'));
    }

    /** Whether its blocks include all of the other's. */
    public boolean covers(PartName other) {
        return first <= other.first && last >= other.last;
    }
}
