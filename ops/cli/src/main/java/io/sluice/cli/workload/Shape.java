package io.sluice.cli.workload;

import java.util.Locale;

/**
 * A kind of table that the benchmarks load. Each has a resource with its definition and one that makes its rows, or else
 * is the reference table with some changes.
 */
public enum Shape {
    EVENTS(20_000_000, Variation.NONE),
    PRODUCT_EVENTS(10_000_000, "cityHash64(person)"),
    WEB_SESSIONS(20_000_000, "session"),
    SPANS(10_000_000, "cityHash64(trace)"),
    LEDGER(10_000_000, "cityHash64(booked)"),
    COUNTERS(50_000_000, "cityHash64(key)"),
    DOCUMENTS(10_000_000, "cityHash64(received)"),
    WIDE(2_000_000, Variation.wide()),
    LONG_STRINGS(2_000_000, Variation.longStrings()),
    UUID_USERS(10_000_000, Variation.uuidsAndMilliseconds()),
    ZIPF(10_000_000, Variation.zipf()),
    LIGHT_USERS(10_000_000, Variation.NONE.withEventsPerUser(2)),
    HEAVY_USERS(10_000_000, Variation.NONE.withEventsPerUser(5000)),
    YEAR(10_000_000, Variation.NONE.withDays(365));

    public final long usualRows;
    final String shardingKey;

    @SuppressWarnings("ImmutableEnumChecker") // its list is List.of
    final Variation variation;

    private final String resource;

    Shape(long usualRows, String shardingKey) {
        this.usualRows = usualRows;
        this.shardingKey = shardingKey;
        this.variation = Variation.NONE;
        this.resource = table();
    }

    Shape(long usualRows, Variation variation) {
        this.usualRows = usualRows;
        this.shardingKey = "cityHash64(user_id)";
        this.variation = variation;
        this.resource = "events";
    }

    public String table() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Whether the {@link Question}s suit it. */
    public boolean holdsEvents() {
        return resource.equals("events");
    }

    /** Statements that make a table whose name ends in {@code _local}, and its views. */
    String definition() {
        return variation
                .define(Workload.resource(resource + "-table.sql"))
                .replaceAll("(TABLE|FROM) " + resource + "\\b", "$1 " + table() + "_local");
    }

    String rows() {
        return variation.select(Workload.resource(resource + "-rows.sql"));
    }
}
