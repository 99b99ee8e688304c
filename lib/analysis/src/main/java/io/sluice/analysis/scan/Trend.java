package io.sluice.analysis.scan;

/**
 * A cell is {@code key * buckets + bucket}, and has events, users and perhaps values.
 *
 * @param valued whether to read {@link Rows#value}
 */
public record Trend(Buckets buckets, boolean valued, Span span) implements Analysis {
    @Override
    public Scan newScan() {
        return new TrendScan(this);
    }

    @Override
    public Span reach() {
        return span;
    }
}
