package io.sluice.analysis.scan;

/**
 * Keys are the nodes, and condition 0 is the anchor: a visit's path runs from its first row that meets it, or back
 * from there. Cell 0 counts the paths, and cell {@code 1 + (source * nodes + target) * (depth - 1) + edge} the visits
 * on an edge, where edges are counted from the anchor.
 *
 * @param nodes more than any key
 * @param depth the most nodes in a path
 * @param collapse whether a node that repeats the one before it is left out
 * @param whole whether to count whole paths, and not edges
 */
public record Paths(
        int nodes, int depth, long gapTicks, Direction direction, boolean collapse, boolean whole, Span span)
        implements Analysis {
    public static final int MAX_DEPTH = 100;

    public enum Direction {
        FORWARD,
        BACKWARD,
        /** Forward to the first row that meets condition 1. A path that does not get there is not counted. */
        BETWEEN
    }

    @Override
    public Scan newScan() {
        return new PathScan(this);
    }

    @Override
    public Span reach() {
        return span;
    }
}
