package io.sluice.analysis.scan;

/** What to compute, in ticks and numbers alone. An engine runs it over rows, with a {@link Scan} or a kernel. */
public sealed interface Analysis permits Funnel, Retention, Paths, Trend {
    Scan newScan();

    /** No row outside this range can change the result. */
    Span reach();
}
