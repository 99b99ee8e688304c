package io.sluice.analysis.scan;

/**
 * Condition 0 enters a cohort, and condition 1 returns. A cell is
 * {@code (key * buckets + cohort) * (periods + 1) + period}, and counts users.
 *
 * @param recurring whether a user enters in every bucket that has condition 0, and not only in their first
 * @param lastOnly whether only a user's last return counts, in the last period if it is later than that
 * @param span bounds the entry
 */
public record Retention(Buckets buckets, int periods, boolean recurring, boolean lastOnly, Span span)
        implements Analysis {
    @Override
    public Scan newScan() {
        return new RetentionScan(this);
    }

    @Override
    public Span reach() {
        return recurring ? new Span(span.since(), Long.MAX_VALUE) : Span.ALWAYS;
    }
}
