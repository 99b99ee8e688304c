package io.sluice.cli.doctor;

import static java.util.stream.Collectors.joining;

import io.sluice.cli.doctor.Finding.Level;
import io.sluice.cli.doctor.Finding.Verdict;
import io.sluice.core.Io;
import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.load.LoadRun;
import io.sluice.core.load.TaskLoader;
import io.sluice.core.nativeformat.NativeReader;
import io.sluice.core.nativeformat.NativeWriter;
import io.sluice.core.plan.LoadSettings;
import io.sluice.core.protocol.Mode;
import io.sluice.core.protocol.Names;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.sql.Tokens;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.topology.Node;
import io.sluice.core.topology.Topology;
import io.sluice.core.vector.Block;
import io.sluice.rebalance.pack.Packer;
import io.sluice.rebalance.plan.Goal;
import io.sluice.rebalance.plan.Plan;
import io.sluice.rebalance.plan.Planning;
import io.sluice.rebalance.plan.Scope;
import io.sluice.rebalance.run.Pace;
import io.sluice.rebalance.run.Rebalancer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Loads, overwrites and moves some of a table's rows in a scratch copy of it, and compares every replica with a twin that
 * INSERT filled. The table itself is only read.
 */
public final class SelfTest implements AutoCloseable {
    private static final int SAMPLE_ROWS = 20_000;
    private static final long BUFFER_BYTES = 64 << 20;
    private static final String ADVICE = "do not rely on this step on this cluster until the cause is mended";

    private final LoadSettings settings;
    private final Topology topology;
    private final String name = "selftest_" + Names.newToken();
    private final List<ColumnDefinition> columns;
    private final TableDefinition model;
    private byte[] sample = {};

    public SelfTest(LoadSettings settings, Topology topology) {
        this.settings = settings;
        this.topology = topology;
        model = topology.nodes().getFirst().read(settings.access().account(), topology.localTable());
        columns =
                model.columns().stream().filter(ColumnDefinition::isInsertable).toList();
    }

    public List<Finding> run() {
        List<Finding> findings = new ArrayList<>();
        Map<String, Supplier<Verdict>> steps = new LinkedHashMap<>();
        steps.put("scratch", this::prepare);
        steps.put("load", () -> compare("by the " + load(Mode.APPEND) + " route"));
        steps.put("overwrite", () -> {
            var _ = load(Mode.APPEND);
            return compare("by the " + load(Mode.OVERWRITE) + " route");
        });
        steps.put("move", this::move);
        steps.forEach((step, test) -> {
            if (findings.stream().allMatch(finding -> finding.level() == Level.OK)) {
                Finding found = Finding.of("self-test", step, Level.FAIL, ADVICE, test);
                // A step that could not be tried has proved nothing.
                findings.add(
                        found.level() == Level.WARN
                                ? new Finding(Level.FAIL, found.subject(), step, found.detail(), found.advice())
                                : found);
            }
        });
        return findings;
    }

    @Override
    public void close() {
        Parallel.forEach(
                nodes(),
                node -> Stream.of("", "_twin", "_local", "_twin_local")
                        .forEach(suffix -> node.execute(
                                "DROP TABLE IF EXISTS " + table(suffix).sql() + " SYNC")));
    }

    private Verdict prepare() {
        String select = columns.stream()
                .map(column -> "CAST(%s, %s)"
                        .formatted(
                                column.isStored()
                                        ? Sql.identifier(column.name())
                                        : "defaultValueOfTypeName("
                                                + Sql.literal(
                                                        column.carrier().type().name()) + ")",
                                Sql.literal(column.carrier().type().name())))
                .collect(joining(", ", "SELECT ", " FROM " + settings.table().sql() + " LIMIT " + SAMPLE_ROWS));
        Block rows = Block.empty(columns.stream().map(ColumnDefinition::carrier).toList());
        var _ = settings.entry().with("final", 1).read(select, "Native", in -> new NativeReader(in, rows).readRest());
        if (rows.rows() == 0) {
            return new Verdict(
                    Level.FAIL, settings.table() + " has no rows to try", "insert some, or name another table");
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Io.run(() -> NativeWriter.write(rows, bytes));
        sample = bytes.toByteArray();
        for (int shard = 0; shard < topology.shards().size(); shard++) {
            for (Node node : topology.shards().get(shard).live()) {
                create(node, shard, "");
                create(node, shard, "_twin");
            }
        }
        insert(settings.entry(), target("_twin"));
        return Verdict.ok(String.format(Locale.ROOT, "%,d of its rows, in a %s", rows.rows(), model.engine()));
    }

    private void create(Node node, int shard, String suffix) {
        ClickHouse server = node.connect(settings.access().account());
        String engine = model.clause().forScratch(Map.of("storage_policy", Sql.literal(model.storagePolicy())), false);
        if (model.clause().isReplicated()) {
            int open = engine.indexOf('(') + 1;
            engine = "Replicated%s%s, %s%s%s"
                    .formatted(
                            engine.substring(0, open),
                            Sql.literal("/clickhouse/sluice/" + name + suffix + "/" + (shard + 1)),
                            Sql.literal(node.identity()),
                            model.clause().arguments().isEmpty() ? "" : ", ",
                            engine.substring(open));
        }
        TableName local = table(suffix + "_local");
        server.execute("CREATE DATABASE IF NOT EXISTS " + Sql.identifier(settings.workDatabase()));
        server.execute("CREATE TABLE %s AS %s ENGINE = %s"
                .formatted(local.sql(), model.name().sql(), engine));
        if (!topology.cluster().isEmpty()) {
            // Not the table's own key, which may be random: the twins must put each row on the same shard.
            String keyed = columns.stream()
                    .map(ColumnDefinition::name)
                    .min(Comparator.comparing(column -> !Tokens.of(model.keys().sorting()).split(",").stream()
                            .anyMatch(
                                    key -> key.size() == 1 && key.get(0).value().equals(column))))
                    .orElseThrow();
            server.execute(
                    "CREATE TABLE %s AS %s ENGINE = Distributed(%s, %s, %s, cityHash64(ifNull(toString(%s), '')))"
                            .formatted(
                                    table(suffix).sql(),
                                    local.sql(),
                                    Sql.literal(topology.cluster()),
                                    Sql.literal(local.database()),
                                    Sql.literal(local.table()),
                                    Sql.identifier(keyed)));
        }
    }

    /** Returns the route. */
    private String load(Mode mode) {
        LoadSettings scratch =
                LoadSettings.plain(settings.entry(), target(""), "", mode, settings.access(), settings.workDatabase());
        return new LoadRun(scratch)
                .run(LoadRun.Input.of("sample", task -> {
                    try (TaskLoader loader =
                            new TaskLoader(task, 0, BUFFER_BYTES, Path.of(System.getProperty("java.io.tmpdir")))) {
                        loader.rowsAdded(Io.call(() -> new NativeReader(
                                                new ByteArrayInputStream(sample),
                                                loader.inputs().block())
                                        .readRest())
                                .rows());
                        return List.of(loader.finish());
                    }
                }))
                .outcome()
                .load()
                .route()
                .label();
    }

    /** All rows are put on the first shard, and a rebalance must take each to its own. */
    private Verdict move() {
        if (topology.shards().size() == 1) {
            return Verdict.ok("not tried, since there is one shard");
        }
        Parallel.forEach(
                nodes(),
                node -> node.with("alter_sync", 2)
                        .execute("TRUNCATE TABLE " + table("_local").sql()));
        List<Node> first = topology.shards().getFirst().live();
        first.stream()
                .limit(model.clause().isReplicated() ? 1 : first.size())
                .forEach(node -> insert(node.connect(settings.access().account()), table("_local")));
        Goal goal = new Goal(
                List.of(table("").sql()), "", true, Goal.USUAL_CV, List.of(), List.of(Packer.values()), 0, 0, true);
        Plan plan = Planning.plan(Scope.find(settings.entry(), settings.access(), goal));
        var _ = new Rebalancer(settings.entry(), settings.access(), settings.workDatabase()).apply(plan, Pace.DEFAULT);
        return plan.moves().isEmpty()
                ? new Verdict(
                        Level.FAIL, "all sampled rows belong on the first shard", "name a table with more varied rows")
                : compare("by key, from the first shard");
    }

    private Verdict compare(String how) {
        List<String> different = topology.nodes().stream()
                .filter(node -> !content(node, "_local").equals(content(node, "_twin_local")))
                .map(Node::identity)
                .toList();
        return Verdict.unless(
                !different.isEmpty(),
                Level.FAIL,
                how
                        + (different.isEmpty()
                                ? ": every node has what INSERT gave it"
                                : ": the rows differ from INSERT's on " + different),
                ADVICE);
    }

    private List<ResultRow> content(Node node, String suffix) {
        ClickHouse server = node.connect(settings.access().account());
        if (model.clause().isReplicated()) {
            server.execute("SYSTEM SYNC REPLICA " + table(suffix).sql());
        }
        return server.with("final", 1)
                .query("SELECT count(), sum(cityHash64(formatRow('TSV', *))) FROM "
                        + table(suffix).sql());
    }

    private void insert(ClickHouse node, TableName table) {
        node.with("distributed_foreground_insert", 1)
                .with("async_insert", 0)
                .with("insert_deduplicate", 0)
                .with("max_partitions_per_insert_block", 0)
                .insert(
                        "INSERT INTO " + table.sql()
                                + columns.stream()
                                        .map(column -> Sql.identifier(column.name()))
                                        .collect(joining(", ", " (", ")")),
                        out -> out.write(sample));
    }

    private List<ClickHouse> nodes() {
        return topology.nodes().stream()
                .map(node -> node.connect(settings.access().account()))
                .toList();
    }

    private TableName target(String suffix) {
        return table(topology.cluster().isEmpty() ? suffix + "_local" : suffix);
    }

    private TableName table(String suffix) {
        return new TableName(settings.workDatabase(), name + suffix);
    }
}
