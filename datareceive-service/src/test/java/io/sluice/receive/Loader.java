package io.sluice.receive;

import static java.util.stream.Collectors.joining;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Access;
import io.sluice.core.commit.Committer;
import io.sluice.core.commit.Loads;
import io.sluice.core.commit.Outcome;
import io.sluice.core.load.ColumnInputs;
import io.sluice.core.load.DirectUplink;
import io.sluice.core.load.LoadRun;
import io.sluice.core.load.Task;
import io.sluice.core.load.TaskLoader;
import io.sluice.core.nativeformat.NativeReader;
import io.sluice.core.plan.ColumnNames;
import io.sluice.core.plan.LoadPlan;
import io.sluice.core.plan.LoadSettings;
import io.sluice.core.plan.Planner;
import io.sluice.core.protocol.Mode;
import io.sluice.core.protocol.Participant;
import io.sluice.core.protocol.Route;
import io.sluice.core.protocol.StagedPart;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.vector.Block;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Loads the rows of queries, a task for each. */
final class Loader {
    private final ClickHouse source;
    private final TableName table;
    private ClickHouse entry;
    private String id = "";
    private Mode mode = Mode.APPEND;
    private Optional<Route> route = Optional.empty();
    private Duration patience = Duration.ofSeconds(1);
    private long bufferBytes = 1 << 30;
    private long rate;

    /** A run that has uploaded its rows. */
    record Uploaded(Committer committer, LoadPlan plan, List<StagedPart> parts, Access access) {
        Participant node(int position) {
            return access.participant(plan.load(), position);
        }

        Outcome commit() {
            return committer.commit(parts, "");
        }
    }

    Loader(ClickHouse entry, TableName table) {
        this.source = entry;
        this.entry = entry;
        this.table = table;
    }

    Loader through(ClickHouse other) {
        entry = other;
        return this;
    }

    Loader id(String name) {
        id = name;
        return this;
    }

    Loader mode(Mode chosen) {
        mode = chosen;
        return this;
    }

    Loader route(Route chosen) {
        route = Optional.of(chosen);
        return this;
    }

    Loader patience(Duration time) {
        patience = time;
        return this;
    }

    Loader buffer(long bytes) {
        bufferBytes = bytes;
        return this;
    }

    Loader rate(long bytesPerSecond) {
        rate = bytesPerSecond;
        return this;
    }

    Loads loads() {
        return Loads.of(entry, table, settings().access(), "sluice");
    }

    LoadRun.Report load(String... queries) {
        return new LoadRun(settings()).run(new LoadRun.Input() {
            @Override
            public Optional<String> digest() {
                return Optional.empty();
            }

            @Override
            public void check(LoadPlan plan) {}

            @Override
            public List<Task.Result> run(Task task) {
                return Stream.of(queries).map(query -> attempt(task, query)).toList();
            }
        });
    }

    Uploaded upload(String query) {
        Planner planner = Planner.of(settings(), "");
        Committer committer = new Committer(planner.plan().load(), planner.journal());
        committer.begin();
        return new Uploaded(
                committer,
                planner.plan(),
                attempt(planner.plan(), query),
                settings().access());
    }

    List<StagedPart> attempt(LoadPlan plan, String query) {
        return attempt(new Task(plan, new DirectUplink(plan.load(), settings().access(), 0), true, false, false), query)
                .parts();
    }

    private LoadSettings settings() {
        return new LoadSettings(
                entry,
                table,
                id,
                mode,
                route,
                new Access(entry.account(), patience, false),
                "sluice",
                ColumnNames.AS_THEY_ARE,
                rate);
    }

    private Task.Result attempt(Task task, String query) {
        try (TaskLoader loader = new TaskLoader(task, 0, bufferBytes, Path.of(System.getProperty("java.io.tmpdir")))) {
            ColumnInputs inputs = loader.inputs();
            List<String> names = source.values("DESCRIBE (" + query + ")");
            int[] sources = inputs.matcher().sources(names);
            Block given = inputs.block().select(Set.copyOf(names));
            String casts = given.columns().stream()
                    .map(column -> "CAST(%s, %s)"
                            .formatted(
                                    Sql.identifier(column.name()),
                                    Sql.literal(column.type().name())))
                    .collect(joining(", "));
            return source.with("allow_suspicious_low_cardinality_types", 1)
                    .with("max_threads", 1)
                    .read("SELECT " + casts + " FROM (" + query + ")", "Native", in -> {
                        NativeReader reader = new NativeReader(in, given);
                        for (int before = 0; reader.next(); before = given.rows()) {
                            int added = given.rows() - before;
                            IntStream.range(0, sources.length)
                                    .filter(column -> sources[column] < 0)
                                    .forEach(column -> IntStream.range(0, added).forEach(row -> inputs.omit(column)));
                            loader.rowsAdded(added);
                        }
                        return loader.finish();
                    });
        }
    }
}
