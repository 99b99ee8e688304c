package io.sluice.offload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.bridge.Dataset;
import io.sluice.bridge.Datasets;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.ResultRow;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.offload.gpu.Dispatcher;
import io.sluice.offload.gpu.DriverDouble;
import io.sluice.sandbox.Sandbox;
import io.sluice.sandbox.SandboxNode;
import io.sluice.service.HttpService;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Three nodes with their sidecars. The second node's runs every query that it can on the GPU's test double. */
final class Sidecars implements AutoCloseable {
    static final String COLUMNS = """
            (user %s, ts %s, event LowCardinality(String), n Nullable(Int32), price Decimal(9, 2), page String, os String, secret String)
            ENGINE = MergeTree PARTITION BY toYYYYMMDD(ts) %% 2 ORDER BY (event, ts)
            SETTINGS enable_block_number_column = 1, enable_block_offset_column = 1""";
    /** Half an hour before midnight on the eve of a change of the clocks, in the nodes' zone. */
    static final long START = 1_772_938_800;

    final Cluster cluster;
    private final HttpService[] services = new HttpService[3];
    private final List<Dispatcher> engines;

    Sidecars() {
        this((sandbox, node) -> Map.of());
    }

    Sidecars(BiFunction<Sandbox, SandboxNode, Map<String, String>> configuration) {
        cluster = new Cluster(3, configuration);
        engines = Stream.of(
                        Dispatcher.Choice.CPU,
                        DriverDouble.hasDevice() ? Dispatcher.Choice.GPU : Dispatcher.Choice.CPU,
                        Dispatcher.Choice.CPU)
                .map(choice -> new Dispatcher(Dispatcher.Settings.of(choice, 0)))
                .toList();
        restart(1 << 30, Duration.ofMinutes(5));
    }

    void restart(long memoryBytes, Duration timeLimit) {
        for (int node = 0; node < services.length; node++) {
            stop(node);
            SandboxNode own = cluster.sandbox().node(node + 1);
            Sidecar.Settings settings =
                    new Sidecar.Settings(cluster.sandbox().offloadSecret(), memoryBytes, timeLimit, false);
            services[node] = new HttpService(
                    own.offloadPort(),
                    new Sidecar(cluster.nodes().get(node), evaluator(), engines.get(node), settings));
        }
    }

    void stop(int node) {
        if (services[node] != null) {
            services[node].close();
            services[node] = null;
        }
    }

    Credentials evaluator() {
        return new Credentials(Sandbox.EVALUATOR, cluster.sandbox().evaluatorPassword());
    }

    ClickHouse entry() {
        return cluster.entry();
    }

    Datasets datasets() {
        return new Datasets(entry());
    }

    TableName table(String userType, String timeType, String shardingKey) {
        return cluster.create(cluster.newDatabase(), "events", COLUMNS.formatted(userType, timeType), shardingKey);
    }

    /** @param stepSeconds between two of the 500 instants at which the rows are */
    TableName dataset(int rows, double stepSeconds) {
        TableName table = table("UInt64", stepSeconds % 1 == 0 ? "DateTime" : "DateTime64(3)", "cityHash64(user)");
        insert(table, "%s", rows, 0, stepSeconds);
        return add(table);
    }

    static Dataset definition(TableName table) {
        return Dataset.of(table, "user", "ts", "event", List.of("n", "price", "page", "os"));
    }

    TableName add(TableName table) {
        datasets().add(definition(table));
        return table;
    }

    /** Many ties in time, a few heavy users, and an os that is the same in all rows of a user. */
    void insert(TableName table, String userId, int rows, int seed, double stepSeconds) {
        entry().execute("""
                INSERT INTO %s (user, ts, event, n, price, page, os, secret)
                SELECT %s, toDateTime64(%d + toDecimal64('%s', 3) * (cityHash64(h, 2) %% if(id %% 3 = 0, 12, 500)), 3), concat('e', toString(toUInt8(pow(h %% 1000 / 1000, 3) * 20))),
                    nullIf(toInt32(cityHash64(h, 3) %% 8) - 1, 6), cityHash64(h, 4) %% 1000 / 100, concat('/', toString(cityHash64(h, 5) %% 300)), ['ios', 'web', '\\xff'][1 + id %% 5 %% 3], 'hidden'
                FROM (SELECT cityHash64(number, %d) AS h, toUInt64(pow(cityHash64(h, 1) %% 100000 / 100000, 3) * %d) AS id FROM numbers(%d))""".formatted(table, userId.formatted("id"), START, stepSeconds, seed, rows / 15 + 50, rows));
    }

    /** Both results are taken as sets of lines, and the expected one must not be empty. */
    void assertSame(String actual, String expected) {
        assertThat(lines(entry(), actual))
                .as(actual)
                .isEqualTo(lines(entry(), expected))
                .isNotEmpty();
    }

    static List<String> lines(ClickHouse node, String sql) {
        return node.read(sql, "TabSeparated", in -> new String(in.readAllBytes(), ISO_8859_1))
                .lines()
                .sorted()
                .toList();
    }

    static List<Long> funnel(ClickHouse node, Object table, String arguments) {
        return node.query("SELECT users FROM " + table + "_funnel(" + arguments + ") ORDER BY step").stream()
                .map(row -> row.number(0))
                .toList();
    }

    /** @param from a table, perhaps with FINAL */
    static List<Long> windowFunnel(ClickHouse node, Object from, List<String> steps, String parameters, String filter) {
        ResultRow counts = node.query("SELECT %s FROM (SELECT %s AS level FROM %s WHERE (%s) != 0 GROUP BY user)"
                        .formatted(
                                IntStream.rangeClosed(1, steps.size())
                                        .mapToObj(step -> "countIf(level >= " + step + ")")
                                        .collect(joining(", ")),
                                level(steps, parameters, "ts"),
                                from,
                                filter))
                .get(0);
        return counts.cells().stream().map(Long::valueOf).toList();
    }

    static String level(List<String> steps, String parameters, String time) {
        return "windowFunnel(%s)(%s, %s)"
                .formatted(
                        parameters,
                        time,
                        steps.stream()
                                .map(step -> "ifNull((" + step + ") != 0, 0)")
                                .collect(joining(", ")));
    }

    static void assertFunnel(ClickHouse node, TableName table, List<String> steps, long window, String filter) {
        String arguments = "steps = %s, window_seconds = %d, filter = %s"
                .formatted(Sql.literals(steps), window, Sql.literal(filter));
        assertThat(funnel(node, table, arguments))
                .as(arguments)
                .isEqualTo(windowFunnel(node, table, steps, Long.toString(window), filter.isEmpty() ? "1" : filter));
    }

    @Override
    public void close() {
        IntStream.range(0, services.length).forEach(this::stop);
        engines.forEach(Dispatcher::close);
        cluster.close();
    }
}
