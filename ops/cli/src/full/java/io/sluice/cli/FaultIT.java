package io.sluice.cli;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.cli.local.Home;
import io.sluice.cli.local.Services;
import io.sluice.core.Io;
import io.sluice.core.Parallel;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.fixture.Proxy;
import io.sluice.sandbox.Sandbox;
import io.sluice.sandbox.SandboxNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Loads that each meet one fault at one step, with every service in a process of its own. {@code -Dfault.loads} says
 * how many, and {@code -Dfault.first} replays from one.
 *
 * <p>The sandbox's engine ignores a failed write, where ClickHouse throws, and so corrupts its own merges on a disk
 * without free bytes. It does notice a file that it cannot create. So if {@code java.io.tmpdir} is a small file system,
 * a full disk is one without free inodes; otherwise the engine's refusals are scripted. DataReceive's writes fail either way.
 */
class FaultIT {
    private static final Logger LOG = LoggerFactory.getLogger(FaultIT.class);
    private static final int ROWS = 4000;
    private static final long SMALL_DISK_BYTES = 4L << 30;
    private static final Pattern WRITES =
            Pattern.compile("(INSERT INTO|CREATE TABLE|CREATE VIEW|ALTER TABLE|OPTIMIZE TABLE) ");

    enum Fault {
        LOST_REPLY,
        KILL_ENGINE,
        KILL_RECEIVER,
        FULL_DISK,
        FLIPPED_BYTE,
        KILL_EXECUTORS,
        KILL_DRIVER
    }

    /** The first request that matches, in a load of this kind. The counts of steps and of faults have no common factor. */
    record Step(String route, String table, boolean overwrites, String request) {}

    private static final List<Step> STEPS = List.of(
            new Step("parts", "plain", false, "/parts/"),
            new Step("parts", "plain", false, "`plain_local` ATTACH PART"),
            new Step("insert", "rich", false, "MOVE PARTITION"),
            new Step("parts", "plain", true, "REPLACE PARTITION"),
            new Step("parts", "plain", false, "/decide"),
            new Step("parts", "rich", false, "DETACH PART"),
            new Step("parts", "plain", false, "/finish"),
            new Step("parts", "plain", false, "/prepare"),
            new Step("parts", "plain", false, "node=1"),
            new Step("parts", "plain", false, "'BEGUN'"),
            new Step("parts", "plain", false, "FROM rows.*UInt64.*\\x00"),
            new Step("parts", "rich", false, "viewsource` SELECT"),
            new Step("parts", "plain", true, "'COMMITTING'"),
            new Step("parts", "rich", false, "`sums` ATTACH PART"),
            new Step("parts", "plain", false, "VALUES.*'ENDED'"),
            new Step("insert", "plain", false, "FORMAT Native"),
            new Step("insert", "plain", false, "CREATE VIEW.*_prepared"),
            new Step("insert", "plain", false, "CREATE VIEW.*_decision"),
            new Step("insert", "plain", true, "RENAME TABLE"),
            new Step("insert", "plain", true, "REPLACE PARTITION"),
            new Step("insert", "plain", true, "DROP PARTITION"),
            new Step("insert", "plain", false, "'finished'"),
            new Step("insert", "plain", false, "DROP TABLE"));

    @TempDir
    Path scratch;

    private final AtomicReference<Trap> trap = new AtomicReference<>();

    /** For each table, how many rows it should hold of each load. */
    private final Map<String, Map<Integer, Long>> expected = Map.of("plain", new TreeMap<>(), "rich", new TreeMap<>());

    private Rig rig;
    private Cluster cluster;
    private volatile Shell spark;
    private volatile boolean refusesWrites;

    record Trap(Fault fault, Pattern request, boolean before, boolean heals, int offset) {}

    @BeforeEach
    void start() {
        rig = new Rig(2, this::pass);
        cluster = rig.cluster;
        cluster.everywhere("CREATE DATABASE f");
        cluster.create(
                "f",
                "plain",
                "(load Int32, n UInt64) ENGINE = MergeTree PARTITION BY n % 2 ORDER BY n SETTINGS cleanup_delay_period = 1, max_cleanup_delay_period = 1, cleanup_delay_period_random_add = 0",
                "intDiv(n, 2)");
        cluster.create(
                "f",
                "rich",
                "(load Int32, n UInt64, INDEX i load TYPE minmax) ENGINE = MergeTree PARTITION BY n % 2 ORDER BY n",
                "intDiv(n, 2)");
        cluster.everywhere("CREATE TABLE f.sums (load Int32, rows UInt64) ENGINE = SummingMergeTree ORDER BY load");
        cluster.everywhere(
                "CREATE MATERIALIZED VIEW f.summing TO f.sums AS SELECT load, count() AS rows FROM f.rich_local GROUP BY load");
    }

    @AfterEach
    void stop() {
        spark.close();
        rig.close();
    }

    @Test
    void noFaultLosesOrDoublesARow() throws IOException {
        heal();
        // The sample checks would otherwise spring the first traps.
        for (String table : expected.keySet()) {
            write(new Step("parts", table, false, ""), -1).succeeded();
            expected.get(table).put(-1, (long) ROWS);
        }
        int first = Integer.getInteger("fault.first", 0);
        for (int load = first; load < first + Integer.getInteger("fault.loads", Fault.values().length); load++) {
            runOne(load);
        }
    }

    private void runOne(int load) throws IOException {
        Random random = new Random(load * 0x9E3779B97F4A7C15L);
        Fault fault = Fault.values()[load % Fault.values().length];
        Step step = fault == Fault.FLIPPED_BYTE && random.nextBoolean() ? STEPS.get(0) : STEPS.get(load % STEPS.size());
        // Only an upload has checksums of its own; a flipped byte elsewhere is for TCP or TLS to catch.
        Fault applied = fault == Fault.FLIPPED_BYTE && !step.equals(STEPS.get(0)) ? Fault.LOST_REPLY : fault;
        String what = "load " + load + ": " + applied + " at " + step;
        Map<Integer, Long> before = Map.copyOf(expected.get(step.table()));
        if (step.overwrites()) {
            expected.get(step.table()).clear();
        }
        expected.get(step.table()).put(load, (long) ROWS);

        trap.set(new Trap(
                applied,
                Pattern.compile(step.request(), Pattern.DOTALL),
                random.nextBoolean(),
                random.nextBoolean(),
                random.nextInt(1 << 20)));
        Exit exit = write(step, load);
        assertThat(trap.get())
                .as(what + " never reached its step: " + exit.output())
                .isNull();
        heal();
        boolean nothing = exit.status() == 1 && exit.output().contains("nothing was loaded");
        if (exit.status() == 0 || nothing) {
            assertThat(held(step.table()))
                    .as(what + exit.output())
                    .isEqualTo(nothing ? before : expected.get(step.table()));
        } else {
            assertThat(exit.status() != 1 || exit.output().contains("sluice loads resume"))
                    .as(what + exit.output())
                    .isTrue();
            if (step.overwrites()) {
                assertThat(cluster.entry()
                                .values(
                                        "SELECT (min(load) = %d) = (max(load) = %1$d) FROM f.plain GROUP BY _shard_num, n %% 2"
                                                .formatted(load)))
                        .as(what)
                        .containsExactly("1", "1", "1", "1");
            }
        }
        Exit again = write(step, load);
        assertThat(again.status()).as(what + again.output()).isZero();
        assertThat(held(step.table())).as(what).isEqualTo(expected.get(step.table()));
        assertThat(counts("SELECT load, sum(rows) FROM cluster(sandbox, f.sums) GROUP BY load"))
                .as(what)
                .isEqualTo(expected.get("rich"));
        assertThat(cluster.leftovers("f")).as(what).isEmpty();
        LOG.info(
                "{}: {}",
                what,
                exit.status() == 0 ? "done" : nothing ? "nothing loaded" : exit.status() == 1 ? "pending" : "killed");
    }

    private Exit write(Step step, int load) {
        return spark.run(
                "write",
                "SELECT %d AS load, id AS n FROM range(0, %d, 1, 2)".formatted(load, ROWS),
                "append",
                "table=f." + step.table(),
                "load-id=l" + load,
                "route=" + step.route(),
                "max-wait=" + (trap.get() == null ? "2m" : "1s"),
                "mode=" + (step.overwrites() ? "overwrite-partitions" : "append"));
    }

    /** Each load's rows; a doubled row shows even where another is lost. */
    private Map<Integer, Long> held(String table) {
        return counts("SELECT load, if(count() = uniqExact(n), count(), 0) FROM f." + table + " GROUP BY load");
    }

    private Map<Integer, Long> counts(String sql) {
        return cluster.entry().query(sql).stream()
                .collect(toMap(row -> Integer.valueOf(row.text(0)), row -> row.number(1)));
    }

    private Proxy.Reply pass(Proxy.Sent request, SandboxNode node, String url) throws IOException {
        Trap set = trap.get();
        if (set == null || !set.request().matcher(request.text()).find() || !trap.compareAndSet(set, null)) {
            return forward(request, node, url);
        }
        if (set.fault() == Fault.FLIPPED_BYTE) {
            request.body()[set.offset() % request.body().length] ^= (byte) (1 << set.offset() % 8);
            return request.forward(url);
        }
        if (set.before()) {
            strike(set, node);
            if (set.fault() == Fault.LOST_REPLY) {
                throw new IOException("the request is lost");
            }
            return forward(request, node, url);
        }
        // The fault comes while the step runs, or just after it.
        CompletableFuture<Proxy.Reply> running = Parallel.start(() -> Io.call(() -> request.forward(url)));
        running.copy()
                .completeOnTimeout(null, set.offset() % 2 == 0 ? set.offset() % 30 : 60_000, TimeUnit.MILLISECONDS)
                .join();
        strike(set, node);
        if (set.fault() == Fault.FULL_DISK) {
            return Parallel.await(running);
        }
        throw new IOException("the reply is lost");
    }

    private Proxy.Reply forward(Proxy.Sent request, SandboxNode node, String url) throws IOException {
        return refusesWrites
                        && url.equals(node.url())
                        && WRITES.matcher(request.text()).find()
                ? new Proxy.Reply(
                        500, "Code: 243. DB::Exception: Cannot reserve 1.00 MiB, not enough space. (NOT_ENOUGH_SPACE)")
                : request.forward(url);
    }

    private synchronized void strike(Trap set, SandboxNode node) throws IOException {
        switch (set.fault()) {
            case KILL_ENGINE -> cluster.sandbox().daemon(node, Sandbox.ENGINE).kill();
            case KILL_RECEIVER ->
                cluster.sandbox().daemon(node, Services.RECEIVE).kill();
            case KILL_EXECUTORS -> spark.killExecutors();
            case KILL_DRIVER -> spark.close();
            case FULL_DISK -> setDiskFull(true);
            default -> {}
        }
        if (set.heals() && set.fault() == Fault.KILL_ENGINE) {
            cluster.sandbox().startEngines(Cluster.ENVIRONMENT);
        }
    }

    private synchronized void heal() throws IOException {
        setDiskFull(false);
        rig.heal();
        if (spark == null || !spark.isAlive()) {
            spark = new Shell(
                    "spark4",
                    cluster.entry(),
                    scratch,
                    List.of(
                            "-Dspark.master=local-cluster[1,2,1024]",
                            "-Dspark.deploy.maxExecutorRetries=-1",
                            "-Dspark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1",
                            "-Dspark.executor.extraClassPath=" + Home.built("bulkload-spark/target/sluice-spark.jar")));
        }
    }

    private void setDiskFull(boolean full) throws IOException {
        for (SandboxNode node : cluster.sandbox().nodes()) {
            cluster.sandbox()
                    .daemon(node, Services.RECEIVE)
                    .process()
                    .ifPresent(process -> Exit.of(new ProcessBuilder(
                                    "prlimit", "--pid=" + process.pid(), "--fsize=" + (full ? "0:" : "unlimited:")))
                            .succeeded());
        }
        Path filler = Files.createDirectories(cluster.sandbox().directory().resolve("filler"));
        if (Files.getFileStore(filler).getTotalSpace() > SMALL_DISK_BYTES) {
            refusesWrites = full;
        } else if (full) {
            assertThatThrownBy(() -> {
                        for (int file = 0; ; file++) {
                            Files.createFile(filler.resolve(Integer.toString(file)));
                        }
                    })
                    .hasMessageContaining("No space left");
        } else {
            try (Stream<Path> files = Files.list(filler)) {
                files.forEach(file -> Io.run(() -> Files.delete(file)));
            }
        }
    }
}
