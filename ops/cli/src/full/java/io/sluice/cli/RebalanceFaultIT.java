package io.sluice.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.cli.local.Services;
import io.sluice.command.ConnectionOptions;
import io.sluice.core.Io;
import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.HttpException;
import io.sluice.core.client.Retry;
import io.sluice.core.fixture.Proxy;
import io.sluice.sandbox.Sandbox;
import io.sluice.sandbox.SandboxNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rebalances under live inserts, merges and deletes, each of which meets one {@code kill -9} at one step.
 * {@code -Dfault.rebalances} says how many, and {@code -Dfault.first} replays from one.
 */
class RebalanceFaultIT {
    private static final Logger LOG = LoggerFactory.getLogger(RebalanceFaultIT.class);
    private static final int BATCH_ROWS = 120;
    private static final Retry PATIENT = new Retry(Duration.ofMinutes(1));

    enum Victim {
        REBALANCER,
        RECEIVER,
        NODE,
        OTHER_NODE
    }

    enum Moment {
        BEFORE,
        DURING,
        AFTER
    }

    /** The counts of steps and of victims have no common factor. */
    private static final List<String> STEPS = List.of(
            "_local` DETACH PART",
            "_local` ATTACH PART",
            "/attach",
            "/detach",
            "/finish",
            "/piece",
            "/offer",
            "/check",
            "\"open\":true",
            "\"open\":false",
            "/send");

    record Trap(String step, Victim victim, Moment moment, int skips, long micros) {}

    @TempDir
    Path scratch;

    private final AtomicReference<Trap> trap = new AtomicReference<>();
    private final AtomicInteger matches = new AtomicInteger();
    private final Set<String> cutOvers = ConcurrentHashMap.newKeySet();
    private final AtomicInteger batches = new AtomicInteger();

    /** The values of n that each batch should still have. */
    private final Map<Integer, Set<Integer>> expected = new ConcurrentHashMap<>();

    private Rig rig;
    private volatile Process rebalancer;
    private volatile CompletableFuture<Boolean> healing;
    private volatile boolean writing;

    @BeforeEach
    void start() {
        rig = new Rig(3, this::pass);
        rig.heal();
        rig.cluster.everywhere("CREATE DATABASE f");
        String definition =
                "(batch Int32, n UInt64, day UInt8) ENGINE = MergeTree PARTITION BY day ORDER BY (n, batch) SETTINGS finished_mutations_to_keep = 1000";
        rig.cluster.create("f", "loose", definition, "rand()");
        rig.cluster.create("f", "keyed", definition, "n");
    }

    @AfterEach
    void stop() {
        writing = false;
        Optional.ofNullable(rebalancer).ifPresent(Process::destroyForcibly);
        rig.close();
    }

    @Test
    void noKillLosesDoublesOrUndeletesARow() {
        int first = Integer.getInteger("fault.first", 0);
        int rounds = Integer.getInteger("fault.rebalances", Victim.values().length);
        IntStream.range(first, first + rounds).forEach(this::runOne);
        LOG.info("{} moves reached their cut-over", cutOvers.size());
        assertThat(cutOvers).hasSizeGreaterThanOrEqualTo(rounds > 80 ? 200 : rounds);
    }

    private void runOne(int round) {
        Random random = new Random(round * 0x9E3779B97F4A7C15L);
        String table = random.nextBoolean() ? "loose" : "keyed";
        Trap laid = new Trap(
                STEPS.get(round % STEPS.size()),
                Victim.values()[round % Victim.values().length],
                Moment.values()[random.nextInt(Moment.values().length)],
                random.nextInt(2),
                random.nextInt(6000));
        // Each pair of a step and a victim ends in both ways in turn.
        String ending = (round + round / (STEPS.size() * Victim.values().length)) % 2 == 0 ? "resume" : "rollback";
        String what = "round " + round + ": " + table + ", " + laid + ", " + ending;
        rig.cluster.everywhere("TRUNCATE f." + table + "_local");
        expected.clear();
        IntStream.range(0, table.equals("loose") ? 12 : 4).forEach(day -> insert(table, 0, day, true));
        String plan = scratch.resolve("plan.json").toString();
        run(
                        "rebalance",
                        "plan",
                        "--table=f." + table,
                        "--min-age=0s",
                        "--keep-free=1MB",
                        "--target-cv=0.2",
                        "--out=" + plan)
                .succeeded();

        writing = true;
        CompletableFuture<Integer> writer = Parallel.start(() -> write(table, new Random(round)));
        matches.set(0);
        trap.set(laid);
        Exit exit = run("rebalance", "apply", plan, "--max-wait=0s");
        assertThat(trap.getAndSet(null))
                .as(what + " never reached its step: " + exit.output())
                .isNull();
        healing.join();
        if (exit.status() != 0) {
            Parallel.sleep(Duration.ofMillis(random.nextInt(1000)));
            Exit ended = run("rebalance", ending);
            assertThat(ended.status())
                    .as(what + ": " + exit.output() + ended.output())
                    .isZero();
        }
        writing = false;
        int deletes = Parallel.await(writer);

        check(table, what);
        if (table.equals("keyed") && (exit.status() == 0 || ending.equals("resume"))) {
            assertThat(rig.cluster.entry().value("SELECT countIf(n % 3 + 1 != _shard_num) FROM f.keyed"))
                    .as(what)
                    .isEqualTo("0");
        }
        assertThat(rig.cluster.leftovers("f")).as(what).isEmpty();
        LOG.info("{}; {} deletes; status {}", what, deletes, exit.status());
    }

    /** Each shard is told in turn until it acknowledges, as a careful client would. Returns how many deletes there were. */
    private int write(String table, Random random) {
        int deletes = 0;
        while (writing) {
            int shard = random.nextInt(3);
            ClickHouse node = rig.cluster.nodes().get(shard);
            int action = random.nextInt(6);
            if (action < 3) {
                insert(table, shard, random.nextInt(4), false);
            } else if (action == 3) {
                try {
                    node.execute("OPTIMIZE TABLE f." + table + "_local");
                } catch (HttpException refused) {
                    // The node is down, or holds its merges.
                }
            } else {
                // A row of one of the first batches, which are in the parts that move.
                int value = random.nextInt(BATCH_ROWS);
                int batch = Collections.min(expected.keySet()) + random.nextInt(table.equals("loose") ? 12 : 4);
                String condition = "WHERE n = " + value + " AND batch = " + batch;
                deletes++;
                String sql = action == 4
                        ? "ALTER TABLE f." + table + "_local DELETE " + condition
                        : "DELETE FROM f." + table + "_local " + condition;
                List<ClickHouse> order = new ArrayList<>(rig.cluster.nodes());
                Collections.shuffle(order, random);
                order.forEach(next -> PATIENT.run(
                        () -> next.with("lightweight_deletes_sync", 0).execute(sql)));
                expected.get(batch).remove(value);
            }
            Parallel.sleep(Duration.ofMillis(50 + random.nextInt(400)));
        }
        return deletes;
    }

    /** One part, which is there whole or not at all. A batch that may be either is not counted. */
    private void insert(String table, int shard, int day, boolean misplaced) {
        int batch = batches.incrementAndGet();
        boolean all = misplaced || table.equals("loose");
        try {
            rig.cluster
                    .nodes()
                    .get(shard)
                    .execute(
                            "INSERT INTO f.%s_local SELECT %d, number, %d FROM numbers(%d) WHERE %s OR number %% 3 = %d"
                                    .formatted(table, batch, day, BATCH_ROWS, all, shard));
            expected.put(
                    batch,
                    IntStream.range(0, BATCH_ROWS)
                            .filter(n -> all || n % 3 == shard)
                            .boxed()
                            .collect(toSet()));
        } catch (HttpException down) {
            assertThat(down.isTransient()).isTrue();
        }
    }

    private void check(String table, String what) {
        for (ClickHouse node : rig.cluster.nodes()) {
            node.with("mutations_sync", 1).execute("ALTER TABLE f." + table + "_local DELETE WHERE 0");
        }
        Map<Integer, List<Integer>> held = rig.cluster.entry().query("SELECT batch, n FROM f." + table).stream()
                .collect(groupingBy(
                        row -> (int) row.number(0), mapping(row -> (int) row.number(1), Collectors.toList())));
        expected.forEach((batch, values) -> assertThat(held.get(batch))
                .as("%s, batch %d", what, batch)
                .containsExactlyInAnyOrderElementsOf(values));
    }

    private Exit run(String... arguments) {
        rebalancer = Io.call(Exit.command(ConnectionOptions.environment(rig.cluster.entry()), arguments)::start);
        return Exit.of(rebalancer);
    }

    private Proxy.Reply pass(Proxy.Sent request, SandboxNode node, String url) throws IOException {
        if (request.uri().getPath().endsWith("/detach")) {
            cutOvers.add(request.uri().getQuery());
        }
        Trap laid = trap.get();
        if (laid == null || !request.text().contains(laid.step) || matches.getAndIncrement() != laid.skips) {
            return request.forward(url);
        }
        trap.set(null);
        Runnable kill = () -> kill(laid.victim, node);
        if (laid.moment == Moment.BEFORE) {
            kill.run();
            if (laid.victim == Victim.REBALANCER || laid.victim == Victim.RECEIVER) {
                throw new IOException("never sent");
            }
            return request.forward(url);
        }
        CompletableFuture<Proxy.Reply> reply = Parallel.start(() -> Io.call(() -> request.forward(url)));
        if (laid.moment == Moment.DURING) {
            LockSupport.parkNanos(1000 * laid.micros);
        } else {
            reply.join();
        }
        kill.run();
        if (laid.victim != Victim.OTHER_NODE) {
            throw new IOException("the reply is lost");
        }
        return reply.join();
    }

    private void kill(Victim victim, SandboxNode node) {
        Sandbox sandbox = rig.cluster.sandbox();
        healing = Parallel.start(() -> {
            Parallel.sleep(Duration.ofSeconds(2));
            rig.heal();
            return true;
        });
        switch (victim) {
            case REBALANCER -> rebalancer.toHandle().destroyForcibly();
            case RECEIVER -> sandbox.daemon(node, Services.RECEIVE).kill();
            case NODE -> sandbox.daemon(node, Sandbox.ENGINE).kill();
            case OTHER_NODE ->
                sandbox.daemon(sandbox.node(node.shard() == 1 ? 2 : 1), Sandbox.ENGINE)
                        .kill();
        }
    }
}
