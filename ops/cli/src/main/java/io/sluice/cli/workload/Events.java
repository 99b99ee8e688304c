package io.sluice.cli.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.sluice.bridge.Dataset;
import io.sluice.bridge.Datasets;
import io.sluice.bridge.ShardStatus;
import io.sluice.cli.local.Services;
import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.sql.TableName;
import io.sluice.sandbox.Sandbox;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;

/** The reference table in a sandbox: {@code events} over {@code events_local}, sharded by user. */
public record Events(Sandbox sandbox, String database, long rows, long seed) {
    private static final int DAYS = 7;
    private static final int FILES = 4;
    private static final Duration POLL = Duration.ofMillis(250);
    private static final int QUIET_POLLS = 8;

    public ClickHouse entry() {
        return Services.entry(sandbox);
    }

    public TableName table() {
        return new TableName(database, "events");
    }

    /** What the engine is fastest with: on one shard, not the Distributed table. */
    TableName fastestTable() {
        return sandbox.nodes().size() == 1 ? localTable() : table();
    }

    /** Replaces the database. */
    public void createTable() {
        everywhere("DROP DATABASE IF EXISTS " + database + " SYNC");
        everywhere("CREATE DATABASE " + database);
        everywhere(resource("events-table.sql").replace("TABLE events", "TABLE " + localTable()));
        everywhere("CREATE TABLE %s AS %s ENGINE = Distributed(%s, %s, events_local, cityHash64(user_id))"
                .formatted(table(), localTable(), Sandbox.CLUSTER, database));
    }

    public void writeParquet(Path directory) throws IOException {
        Files.createDirectories(directory);
        for (int i = 0; i < FILES; i++) {
            Path file = directory.resolve("events-" + i + ".parquet");
            long first = rows * i / FILES;
            generator(first, rows * (i + 1) / FILES - first)
                    .read(
                            resource("events-rows.sql"),
                            "Parquet",
                            in -> Files.copy(in, file, StandardCopyOption.REPLACE_EXISTING));
        }
    }

    /** Fills the table by the engine alone, and leaves it as the engine reads it fastest. */
    public void insertMerged() {
        inserter(generator(0, rows)).execute("INSERT INTO " + fastestTable() + "\n" + resource("events-rows.sql"));
        everywhere("OPTIMIZE TABLE " + localTable() + " FINAL");
    }

    public List<ShardStatus> addDataset() {
        return new Datasets(entry())
                .add(Dataset.of(
                        table(), "user_id", "ts", "event", List.of("app_id", "platform", "duration_ms", "amount")));
    }

    /** Returns once no merge has been seen for two seconds. */
    public void awaitMerges() {
        for (int quiet = 0; quiet < QUIET_POLLS; ) {
            Parallel.sleep(POLL);
            quiet = total("SELECT count() FROM system.merges") == 0 ? quiet + 1 : 0;
        }
    }

    TableName localTable() {
        return new TableName(database, "events_local");
    }

    void everywhere(String sql) {
        Parallel.forEach(sandbox.nodes(), node -> entry().at(node.url()).execute(sql));
    }

    long total(String sql) {
        return sandbox.nodes().stream()
                .mapToLong(node -> Long.parseLong(entry().at(node.url()).value(sql)))
                .sum();
    }

    static ClickHouse inserter(ClickHouse node) {
        return node.with("max_insert_threads", Runtime.getRuntime().availableProcessors());
    }

    static String resource(String name) {
        try (InputStream in = requireNonNull(Events.class.getResourceAsStream(name))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private ClickHouse generator(long first, long count) {
        return entry().with("param_rows", rows)
                .with("param_seed", seed)
                .with("param_days", DAYS)
                .with("param_first", first)
                .with("param_count", count);
    }
}
