package io.sluice.rebalance;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.Io;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Access;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.fixture.Effort;
import io.sluice.core.fixture.Proxy;
import io.sluice.core.move.MoveCounter;
import io.sluice.core.sql.TableName;
import io.sluice.rebalance.plan.Goal;
import io.sluice.rebalance.plan.Plan;
import io.sluice.rebalance.plan.Planning;
import io.sluice.rebalance.plan.Scope;
import io.sluice.rebalance.run.Overrides;
import io.sluice.rebalance.run.Pace;
import io.sluice.rebalance.run.Rebalancer;
import io.sluice.rebalance.run.Runs;
import io.sluice.receive.DataReceive;
import io.sluice.receive.Limits;
import io.sluice.sandbox.Sandbox;
import io.sluice.sandbox.SandboxNode;
import io.sluice.service.HttpService;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Four shards, each with a DataReceive in this process. Every call to a service, and every statement of a service, passes a
 * hook that a test can set.
 */
final class Stage implements AutoCloseable {
    static final String EVENTS =
            "(id UInt64, user UInt32, day UInt8, v Int32, s String) ENGINE = MergeTree PARTITION BY day ORDER BY (user, id)";

    /** A table setting that keeps a test's parts as they are, unless it asks for a merge. */
    static final String UNMERGED = " SETTINGS max_bytes_to_merge_at_max_space_in_pool = 0";

    interface Hook {
        Proxy.Reply around(int shard, Proxy.Sent request, Io.Work<Proxy.Reply> pass) throws IOException;
    }

    private static final Hook PASS = (_, _, pass) -> pass.get();

    final Cluster cluster;
    volatile Hook calls = PASS;
    volatile Hook statements = PASS;
    private final List<AutoCloseable> running = new ArrayList<>();
    private final List<Proxy> doors = new ArrayList<>();

    Stage() {
        this((_, _) -> "", false);
    }

    /**
     * @param configuration further XML for each node
     * @param seesAll whether the rebalancer's own statements pass the hook too
     */
    Stage(BiFunction<Sandbox, SandboxNode, String> configuration, boolean seesAll) {
        cluster = new Cluster(4, (sandbox, node) -> {
            Proxy door =
                    new Proxy(request -> statements.around(node.shard(), request, () -> request.forward(node.url())));
            doors.add(door);
            Proxy front = new Proxy(request -> calls.around(
                    node.shard(), request, () -> request.forward("http://127.0.0.1:" + node.receivePort())));
            running.addAll(List.of(door, front));
            return Map.of(
                    "config.d",
                    "<macros><sluice_receive_url>" + front.url() + "</sluice_receive_url>"
                            + (seesAll ? "<sluice_http_url>" + door.url() + "</sluice_http_url>" : "") + "</macros>"
                            + "<remote_servers><three>" + shards(sandbox, 1, 1, 1) + "</three><weighted>"
                            + shards(sandbox, 1, 2, 0, 3) + "</weighted><pairs>" + pairs(sandbox)
                            + "</pairs></remote_servers>"
                            + configuration.apply(sandbox, node));
        });
        for (SandboxNode node : cluster.sandbox().nodes()) {
            DataReceive receiver = new DataReceive(
                    doors.get(node.shard() - 1).url(), node.directory().resolve("ledger"), new Limits(32, 1L << 30, 0));
            running.addAll(List.of(new HttpService(node.receivePort(), receiver), receiver));
        }
    }

    /** All of them, or else the first so many. */
    static <T> Stream<T> cases(int few, List<T> all) {
        return all.stream().limit(Effort.FULL ? all.size() : few);
    }

    ClickHouse node(int shard) {
        return cluster.nodes().get(shard - 1);
    }

    TableName create(String definition, String key) {
        calls = PASS;
        statements = PASS;
        return cluster.create(cluster.newDatabase(), "t", definition, key);
    }

    /** One of four equal parts must go from the first shard to each other. */
    TableName skewed() {
        TableName table = create(EVENTS + UNMERGED, "rand()");
        IntStream.range(0, 4).forEach(part -> insert(table, 1, part * 1000, 1000, 1));
        return table;
    }

    void insert(TableName table, int shard, int first, int rows, int days) {
        node(shard).execute("INSERT INTO " + table + "_local " + rows(first, rows, days));
    }

    /** As a cluster that had only three shards placed them. */
    void insertAsThree(TableName table, String key, String rows) {
        node(1).execute("INSERT INTO FUNCTION cluster(three, " + table + "_local, " + key + ") " + rows);
    }

    static String rows(int first, int rows, int days) {
        return "SELECT number, number %% 997, number %% %d, 0, hex(sipHash64(number)) FROM numbers(%d, %d)"
                .formatted(days, first, rows);
    }

    Plan plan(Goal goal) {
        return Planning.plan(Scope.find(cluster.entry(), access(Duration.ZERO), goal));
    }

    Plan plan(TableName table) {
        return plan(Goal.of(table));
    }

    Rebalancer rebalancer() {
        return rebalancer(Duration.ofSeconds(20));
    }

    Rebalancer rebalancer(Duration patience) {
        return new Rebalancer(cluster.entry(), access(patience), "sluice");
    }

    Rebalancer.Result rebalance(TableName table) {
        return rebalancer().apply(plan(table), Pace.DEFAULT);
    }

    /** One move at a time, and no second try of a call. */
    void failToRebalance(TableName table, String message) {
        assertThatThrownBy(() -> rebalancer(Duration.ZERO).apply(plan(table), new Pace(0, 1, 600)))
                .hasMessageContaining(message);
        calls = PASS;
        statements = PASS;
    }

    void resume(TableName table, Overrides overrides) {
        rebalancer().resume(Optional.of(table), pace -> pace, overrides);
    }

    void rollback(TableName table) {
        rebalancer().rollback(Optional.of(table), Overrides.NONE);
    }

    Runs.Summary status(TableName table) {
        return new Runs(cluster.entry(), access(Duration.ZERO), "sluice")
                .list(Optional.of(table))
                .getLast();
    }

    /** The count and a hash of the rows that a query has. */
    String content(Object from) {
        return node(1).value("SELECT (count(), sum(sipHash64(formatRow('TSV', *)))) FROM (SELECT * FROM " + from + ")");
    }

    List<Long> counts(TableName table) {
        return cluster.nodes().stream()
                .map(node -> Long.parseLong(node.value("SELECT count() FROM " + table + "_local")))
                .toList();
    }

    /** Returns once every shard has carried it out. */
    void mutate(TableName table, String command) {
        cluster.nodes()
                .forEach(node -> node.with("mutations_sync", 1).execute("ALTER TABLE " + table + "_local " + command));
    }

    void assertClean(TableName table) {
        calls = PASS;
        statements = PASS;
        assertThat(cluster.leftovers(table.database())).isEmpty();
        assertThat(status(table).state()).isEqualTo(Runs.State.ENDED);
        assertThat(cluster.nodes())
                .noneMatch(node -> new MoveCounter(node, new TableName(table.database(), "t_local"))
                        .read()
                        .open());
    }

    /** Runs an action just before the first request that has this text. */
    static Hook before(String text, Runnable action) {
        AtomicBoolean done = new AtomicBoolean();
        return (_, request, pass) -> {
            if (request.text().contains(text) && done.compareAndSet(false, true)) {
                action.run();
            }
            return pass.get();
        };
    }

    /** From the first call of a step on, no service answers, as if the rebalancer had died. */
    static Hook dieAt(String step, boolean after) {
        AtomicBoolean dead = new AtomicBoolean();
        return (_, request, pass) -> {
            if (request.uri().getPath().endsWith("/" + step) && dead.compareAndSet(false, true) && after) {
                pass.get();
            }
            return dead.get() ? new Proxy.Reply(503, "cut off") : pass.get();
        };
    }

    Access access(Duration patience) {
        return new Access(cluster.entry().account(), patience, false);
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable service : running) {
            service.close();
        }
        cluster.close();
    }

    private static String pairs(Sandbox sandbox) {
        return "<shard>%s%s</shard><shard>%s%s</shard>"
                .formatted(IntStream.rangeClosed(1, 4)
                        .mapToObj(node -> Cluster.replica(sandbox, node))
                        .toArray());
    }

    private static String shards(Sandbox sandbox, int... weights) {
        return IntStream.range(0, weights.length)
                .mapToObj(i ->
                        "<shard><weight>" + weights[i] + "</weight>" + Cluster.replica(sandbox, i + 1) + "</shard>")
                .collect(joining());
    }
}
