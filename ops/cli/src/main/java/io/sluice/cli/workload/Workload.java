package io.sluice.cli.workload;

import static java.util.stream.Collectors.joining;

import io.sluice.analysis.Choices;
import io.sluice.bridge.Dataset;
import io.sluice.bridge.Datasets;
import io.sluice.bridge.ShardStatus;
import io.sluice.cli.local.Services;
import io.sluice.command.FileFormat;
import io.sluice.core.Io;
import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.sql.Tokens;
import io.sluice.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;

/** A shape's table in a sandbox: a Distributed table named after it, over one that ends in {@code _local}. */
public record Workload(Sandbox sandbox, String database, Shape shape, long rows, long seed) {
    /** Those of {@link Shape#EVENTS} that the questions read, beside the user, time and event. */
    public static final List<String> COLUMNS = List.of("app_id", "platform", "duration_ms", "amount");

    private static final int FILES = 4;
    private static final Duration POLL = Duration.ofMillis(250);
    private static final int QUIET_POLLS = 8;

    public ClickHouse entry() {
        return Services.entry(sandbox);
    }

    public TableName table() {
        return new TableName(database, shape.table());
    }

    /** What the engine is fastest with: on one shard, not the Distributed table. */
    TableName fastestTable() {
        return sandbox.nodes().size() == 1 ? localTable() : table();
    }

    /** Replaces the database. */
    public void createTable() {
        everywhere("DROP DATABASE IF EXISTS " + database + " SYNC SETTINGS max_table_size_to_drop = 0");
        everywhere("CREATE DATABASE " + database);
        for (Tokens statement : Tokens.of(shape.definition()).split(";")) {
            String sql = statement.toString();
            if (!sql.isEmpty()) {
                Parallel.forEach(
                        sandbox.nodes(),
                        node -> entry().at(node.url())
                                .with("database", database)
                                .execute(sql));
            }
        }
        everywhere("CREATE TABLE %s AS %s ENGINE = Distributed(%s, %s, %s, %s)"
                .formatted(
                        table(),
                        localTable(),
                        Sandbox.CLUSTER,
                        database,
                        localTable().table(),
                        shape.shardingKey));
    }

    public void write(Path directory, FileFormat format) throws IOException {
        Files.createDirectories(directory);
        for (int i = 0; i < FILES; i++) {
            Path file = directory.resolve(shape.table() + "-" + i + "." + Choices.label(format));
            long first = rows * i / FILES;
            generator(first, rows * (i + 1) / FILES - first)
                    .read(
                            shape.rows(),
                            engineName(format),
                            in -> Files.copy(in, file, StandardCopyOption.REPLACE_EXISTING));
        }
    }

    /** The engine's own load of the files. Text is read as the table's types, and not as those that the engine would guess. */
    public void insert(Path directory, FileFormat format) {
        String source =
                "file(%s, %s)".formatted(Sql.literal(directory + "/*." + Choices.label(format)), engineName(format));
        String columns = generator(0, 0).values("DESCRIBE (" + shape.rows() + ")").stream()
                .map(Sql::identifier)
                .collect(joining(", "));
        inserter(entry())
                .with("use_structure_from_insertion_table_in_table_functions", format.isText() ? 1 : 2)
                .execute("INSERT INTO %s (%s) SELECT * FROM %s".formatted(fastestTable(), columns, source));
    }

    /** Each shard's rows once they are folded, and what its view has summed up, as counts and hashes. */
    public List<List<ResultRow>> content() {
        // Only as text is JSON written alike whichever part holds it.
        String sql = "SELECT count(), sum(cityHash64(formatRow('%s', *))) FROM %s"
                        .formatted(shape == Shape.DOCUMENTS ? "TSV" : "RowBinary", localTable())
                + (shape == Shape.SPANS
                        ? " UNION ALL SELECT count(), sum(cityHash64(hour, service, spans)) FROM " + database
                                + ".spans_hourly"
                        : "");
        return Parallel.map(
                sandbox.nodes(),
                node -> entry().at(node.url())
                        .with("final", 1)
                        .with("asterisk_include_materialized_columns", 1)
                        .query("SELECT * FROM (" + sql + ") ORDER BY 1"));
    }

    /** Fills the table by the engine alone, and leaves it as the engine reads it fastest. */
    public void insertMerged() {
        insert(0, rows);
        everywhere("OPTIMIZE TABLE " + localTable() + " FINAL");
    }

    void insert(long first, long count) {
        inserter(generator(first, count)).execute("INSERT INTO " + fastestTable() + "\n" + shape.rows());
    }

    /** For a shape that {@link Shape#holdsEvents}. */
    public List<ShardStatus> addDataset(List<String> columns) {
        return new Datasets(entry()).add(Dataset.of(table(), "user_id", "ts", "event", columns));
    }

    /** Returns once no merge has been seen for two seconds. */
    public void awaitMerges() {
        for (int quiet = 0; quiet < QUIET_POLLS; ) {
            Parallel.sleep(POLL);
            quiet = total("SELECT count() FROM system.merges") == 0 ? quiet + 1 : 0;
        }
    }

    public TableName localTable() {
        return new TableName(database, shape.table() + "_local");
    }

    void everywhere(String sql) {
        Parallel.forEach(sandbox.nodes(), node -> entry().at(node.url()).execute(sql));
    }

    long total(String sql) {
        return sandbox.nodes().stream()
                .mapToLong(node -> Long.parseLong(entry().at(node.url()).value(sql)))
                .sum();
    }

    static String resource(String name) {
        return Io.text(Workload.class, name);
    }

    static ClickHouse inserter(ClickHouse node) {
        return node.with("max_insert_threads", Runtime.getRuntime().availableProcessors())
                .with("max_partitions_per_insert_block", 0);
    }

    private static String engineName(FileFormat format) {
        return switch (format) {
            case PARQUET -> "Parquet";
            case ORC -> "ORC";
            case CSV -> "CSVWithNames";
            case JSON -> "JSONEachRow";
        };
    }

    private ClickHouse generator(long first, long count) {
        // The generators take the number of rows only to work out that of users.
        return entry().with("param_rows", rows * Variation.NONE.eventsPerUser() / shape.variation.eventsPerUser())
                .with("param_seed", seed)
                .with("param_days", shape.variation.days())
                .with("param_first", first)
                .with("param_count", count);
    }
}
