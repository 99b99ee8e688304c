package io.sluice.offload.condition;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.Sql;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The engine's own rules for each time zone, which may be newer than the JVM's. */
public final class Zones {
    private final ClickHouse node;
    private final Map<String, ZoneRules> known = new ConcurrentHashMap<>();

    public Zones(ClickHouse node) {
        this.node = node;
    }

    public ZoneRules rules(String zone) {
        return known.computeIfAbsent(zone, this::ask);
    }

    /**
     * Asks for the offset at the start of 1900, and then each minute up to 2300 at which it changes. It goes through
     * text because timeZoneOffset and toSecond are wrong before 1970.
     */
    private ZoneRules ask(String zone) {
        List<ResultRow> changes = node.query("""
            WITH
                t -> toInt64(toDateTime64(toString(toDateTime64(t, 0, %s)), 0, 'UTC')) - t AS _offset
            SELECT second, _offset(second)
            FROM (SELECT toInt64(number) * 86400 - 2208816000 AS day, number = 0 AS first FROM numbers(146000) WHERE first OR _offset(day) != _offset(day + 86400))
            ARRAY JOIN arrayMap(minute -> day + 60 * minute, range(1, 1441)) AS second
            WHERE (first AND second = day + 60) OR _offset(second - 60) != _offset(second)
            ORDER BY second""".formatted(Sql.literal(zone)));
        IntFunction<ZoneOffset> offset =
                i -> ZoneOffset.ofTotalSeconds(Integer.parseInt(changes.get(i).text(1)));
        List<ZoneOffsetTransition> transitions = IntStream.range(1, changes.size())
                .mapToObj(i -> ZoneOffsetTransition.of(
                        LocalDateTime.ofEpochSecond(
                                Long.parseLong(changes.get(i).text(0)), 0, offset.apply(i - 1)),
                        offset.apply(i - 1),
                        offset.apply(i)))
                .toList();
        return ZoneRules.of(offset.apply(0), offset.apply(0), List.of(), transitions, List.of());
    }
}
