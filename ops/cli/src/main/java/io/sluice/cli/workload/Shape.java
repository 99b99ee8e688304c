package io.sluice.cli.workload;

import java.util.Locale;

/** A kind of table that the benchmarks load. Each has a resource with its definition, and one that makes its rows. */
public enum Shape {
    EVENTS("cityHash64(user_id)", 20_000_000),
    PRODUCT_EVENTS("cityHash64(person)", 10_000_000),
    WEB_SESSIONS("session", 20_000_000),
    SPANS("cityHash64(trace)", 10_000_000),
    LEDGER("cityHash64(booked)", 10_000_000),
    COUNTERS("cityHash64(key)", 50_000_000),
    DOCUMENTS("cityHash64(received)", 10_000_000);

    final String shardingKey;
    public final long usualRows;

    Shape(String shardingKey, long usualRows) {
        this.shardingKey = shardingKey;
        this.usualRows = usualRows;
    }

    public String table() {
        return name().toLowerCase(Locale.ROOT);
    }
}
