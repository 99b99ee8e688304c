package io.sluice.core.stage;

import static java.util.stream.Collectors.joining;

import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ClickHouseException;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The table {@code loads} in one node's work database: a row for each thing that happened to a run, synced to disk.
 * Rows are only ever added.
 */
public record LoadLog(ClickHouse node, String database) {
    /** A condition for {@link #read}. */
    public static final String UNENDED = "run NOT IN (SELECT run FROM own WHERE event = 'ENDED')";

    private static final int FORMAT = 1;
    private static final Set<Integer> NO_SUCH_TABLE = Set.of(60, 81);

    /** @param detail JSON */
    public record Entry(String id, String run, String event, String detail, long ageSeconds) {}

    /** A condition for the runs that have not ended, and the latest that have. */
    public static String recent(int count) {
        return "(%s OR run IN (SELECT run FROM own WHERE event = 'ENDED' ORDER BY time DESC LIMIT %d))"
                .formatted(UNENDED, count);
    }

    public static <T> Stream<T> details(List<Entry> entries, Enum<?> event, Class<T> type) {
        return entries.stream()
                .filter(entry -> entry.event().equals(event.name()))
                .map(entry -> Json.read(entry.detail(), type));
    }

    /** Since the last of one run's entries. */
    public static long quietSeconds(List<Entry> entries) {
        return entries.stream().mapToLong(Entry::ageSeconds).min().orElseThrow();
    }

    /** @param subject what the row is about, such as a table */
    public void add(String subject, String id, String run, String event, Object detail) {
        String sql = "INSERT INTO %s (subject, id, run, event, detail, format) VALUES (%s, %d)"
                .formatted(
                        table(),
                        Stream.of(subject, id, run, event, Json.write(detail))
                                .map(Sql::literal)
                                .collect(joining(", ")),
                        FORMAT);
        ClickHouse direct = node.with("async_insert", 0);
        try {
            direct.execute(sql);
        } catch (ClickHouseException e) {
            if (!NO_SUCH_TABLE.contains(e.code())) {
                throw e;
            }
            create();
            direct.execute(sql);
        }
    }

    /** Oldest first. In the condition, {@code own} stands for the subjects' rows. */
    public List<Entry> read(List<String> subjects, String condition) {
        try {
            return node
                    .with("use_query_cache", 0)
                    .query("""
                    WITH own AS (SELECT * FROM %s WHERE subject IN %s)
                    SELECT id, run, event, detail, greatest(0, dateDiff('second', time, now64())), format FROM own WHERE %s ORDER BY time""".formatted(table(), Sql.literals(subjects), condition))
                    .stream()
                    .map(this::entry)
                    .toList();
        } catch (ClickHouseException e) {
            if (NO_SUCH_TABLE.contains(e.code())) {
                return List.of();
            }
            throw e;
        }
    }

    public void create() {
        if (node.value("EXISTS TABLE " + table()).equals("0")) {
            node.execute("CREATE DATABASE IF NOT EXISTS " + Sql.identifier(database));
            node.execute("""
                    CREATE TABLE IF NOT EXISTS %s (subject String, id String, run String, event String, detail String, format UInt8,
                        time DateTime64(6) DEFAULT now64(6))
                    ENGINE = MergeTree ORDER BY (subject, id, run) SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1
                    COMMENT 'What makes a repeated Sluice load add nothing. Do not delete rows.'""".formatted(table()));
        }
    }

    private Entry entry(ResultRow row) {
        if (row.number(5) != FORMAT) {
            throw new SluiceException(
                    table() + " has rows of format " + row.text(5) + ", which needs a later version of Sluice");
        }
        return new Entry(row.text(0), row.text(1), row.text(2), row.text(3), row.number(4));
    }

    private String table() {
        return new TableName(database, "loads").sql();
    }
}
