package io.sluice.cli.workload;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.partitioningBy;

import io.sluice.core.sql.Sql;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** How a table differs from the reference table. */
record Variation(int eventsPerUser, int days, List<Change> changes) {
    static final Variation NONE = new Variation(40, 7, List.of());

    /** From 0 to 1, and unrelated to the row's user and event. */
    private static final String CHANCE = "(cityHash64(url, duration_ms, %d) %% 1000000007 / 1000000007)";

    /**
     * A column that is added or replaced.
     *
     * @param value over the reference's columns
     */
    record Change(String name, String type, String value, boolean added) {}

    /** A hundred columns. */
    static Variation wide() {
        List<List<String>> kinds = List.of(
                List.of("UInt32", "toUInt32(%s %% 100000)"),
                List.of("Float64", "%s %% 1000003 / 1000"),
                List.of("LowCardinality(String)", "concat('v', toString(%s %% 40))"),
                List.of("Nullable(Int64)", "if(%s %% 4 = 0, toInt64(%1$s %% 1000000000), NULL)"),
                List.of("String", "hex(%s %% 100000000)"),
                List.of("Bool", "toBool(%s %% 2)"),
                List.of("Date", "toDate('2025-01-01') + %s %% 500"),
                List.of("Int16", "toInt16(%s %% 300)"));
        return NONE.with(IntStream.range(0, 88)
                .mapToObj(i -> new Change(
                        "c" + i,
                        kinds.get(i % kinds.size()).get(0),
                        kinds.get(i % kinds.size()).get(1).formatted("cityHash64(session_id, duration_ms, " + i + ")"),
                        true))
                .toArray(Change[]::new));
    }

    /** A kilobyte on average. */
    static Variation longStrings() {
        return NONE.with(new Change(
                "url",
                "String",
                "concat(url, arrayStringConcat(arrayMap(i -> concat('&tracking_parameter_', toString(i), '=', hex(cityHash64(duration_ms, session_id, i))), range(duration_ms % 50))))",
                false));
    }

    /** Files hold the ids as text, since Spark has no type for them. */
    static Variation uuidsAndMilliseconds() {
        return NONE.with(
                new Change("user_id", "UUID", "toString(reinterpretAsUUID(sipHash128(user_id)))", false),
                new Change("ts", "DateTime64(3, 'UTC')", "addMilliseconds(ts, duration_ms % 1000)", false));
    }

    /** Users and 5,000 event names, of which the nth is an nth as common as the first. */
    static Variation zipf() {
        String user = "toUInt64(pow(greatest({rows:UInt64} / 40, 2), %s))".formatted(CHANCE.formatted(1));
        String name = "toUInt16(pow(5001, %s))".formatted(CHANCE.formatted(2));
        return NONE.with(
                new Change("user_id", "UInt64", "cityHash64(" + user + ")", false),
                new Change("app_id", "UInt32", "toUInt32(1 + " + user + " % 8)", false),
                new Change(
                        "event",
                        "LowCardinality(String)",
                        "if(%s <= %d, %s[%1$s], concat('event_', toString(%1$s)))"
                                .formatted(name, Question.EVENTS.size(), Sql.literals(Question.EVENTS)),
                        false));
    }

    Variation withEventsPerUser(int events) {
        return new Variation(events, days, changes);
    }

    Variation withDays(int count) {
        return new Variation(eventsPerUser, count, changes);
    }

    boolean hasMilliseconds() {
        return changes.stream().anyMatch(change -> change.name.equals("ts"));
    }

    String define(String reference) {
        String table = reference;
        for (Change change : changes) {
            String column = change.name + " " + change.type;
            table = change.added
                    ? table.replace("\n)\n", ", " + column + "\n)\n")
                    : table.replaceFirst("(?m)^ +" + change.name + " .*,$", column + ",");
        }
        return table;
    }

    String select(String reference) {
        if (changes.isEmpty()) {
            return reference;
        }
        Map<Boolean, String> values = changes.stream()
                .collect(partitioningBy(
                        Change::added, mapping(change -> change.value + " AS " + change.name, joining(", "))));
        return "SELECT *%s%s FROM (%s)"
                .formatted(
                        "".equals(values.get(false)) ? "" : " REPLACE (" + values.get(false) + ")",
                        "".equals(values.get(true)) ? "" : ", " + values.get(true),
                        reference);
    }

    private Variation with(Change... columns) {
        return new Variation(eventsPerUser, days, List.of(columns));
    }
}
