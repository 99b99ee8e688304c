package io.sluice.receive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.Parallel;
import io.sluice.core.bytes.FileHasher;
import io.sluice.core.client.Credentials;
import io.sluice.core.commit.Access;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.fixture.Loader;
import io.sluice.core.fixture.Proxy;
import io.sluice.core.protocol.Decision;
import io.sluice.core.protocol.Load;
import io.sluice.core.protocol.Mode;
import io.sluice.core.protocol.PartStream;
import io.sluice.core.protocol.Participant;
import io.sluice.core.protocol.Route;
import io.sluice.core.protocol.Share;
import io.sluice.core.protocol.Shipment;
import io.sluice.core.protocol.StagedPart;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.topology.Node;
import io.sluice.sandbox.Sandbox;
import io.sluice.sandbox.SandboxNode;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The service's own guards. */
class DataReceiveTest {
    private static final String ROWS = "SELECT number AS n FROM numbers(1000)";
    private static Proxy front;
    private static Receivers receivers;
    private static Cluster cluster;
    private TableName table;
    private Loader loader;

    @BeforeAll
    static void start() {
        front = new Proxy(DataReceiveTest::pass);
        receivers = new Receivers(new Cluster(
                2,
                (sandbox, node) -> node.shard() > 1
                        ? Map.of()
                        : Map.of(
                                "config.d",
                                "<macros><sluice_receive_url>" + front.url() + "</sluice_receive_url></macros>")));
        cluster = receivers.cluster;
    }

    @AfterAll
    static void stop() {
        receivers.close();
        front.close();
    }

    @BeforeEach
    void createTable() {
        front.script(DataReceiveTest::pass);
        table = cluster.create(
                cluster.newDatabase(), "t", "(n UInt64) ENGINE = MergeTree PARTITION BY n % 3 ORDER BY n", "n");
        loader = receivers.loader(table).id("day");
    }

    @Test
    void aCrashBetweenTheEnginesTwoRenamesNeitherLosesNorDoublesAPart() throws IOException {
        Loader.Uploaded run = loader.upload(ROWS);
        Load load = run.plan().load();
        List<StagedPart> own = Share.of(0, run.parts()).parts();
        IntStream.range(0, 2).forEach(node -> run.node(node).prepare(Share.of(node, run.parts())));
        run.node(0).decide(Decision.toCommit("", run.parts()));
        // One part attached, one halfway, one untouched.
        TableDefinition local = TableDefinition.read(cluster.entry(), load.table());
        Staging staging = new Staging(detached().getParent(), load.run());
        new FileRecords(cluster.sandbox().node(1).directory().resolve("ledger/runs/" + load.run()), this)
                .create("attaching" + local.uuid(), true);
        cluster.entry()
                .execute(Attacher.statement(
                        load.table(),
                        own.get(0).content().partitionId(),
                        staging.name(own.get(0).upload())));
        String halfway = staging.name(own.get(1).upload());
        Files.move(detached().resolve(halfway), detached().resolve("attaching_" + halfway));

        Parallel.forEach(List.of(1, 2, 3), _ -> run.committer().settle());

        assertLoaded(1000);
    }

    @Test
    void aPartDeletedBeforeTheCommitFailsIt() {
        Loader.Uploaded run = loader.upload(ROWS);
        new Staging(detached().getParent(), run.plan().load().run())
                .delete(run.parts().get(0).upload());
        assertThatThrownBy(run::commit).hasMessageContaining("is missing");
        assertLoaded(0);
    }

    @Test
    void aServiceOfAnotherNodeIsRecognised() {
        front.script(request ->
                request.forward("http://127.0.0.1:" + cluster.sandbox().node(2).receivePort()));
        assertThatThrownBy(() -> loader.load(ROWS)).hasMessageContaining("belongs to the node");
    }

    @Test
    void callersNeedClickHousesPasswordAndItsInsertGrant() {
        Loader.Uploaded run = loader.upload(ROWS);
        Function<Credentials, Participant> as = account ->
                new Access(account, Duration.ZERO, false).participant(run.plan().load(), 0);
        assertThatThrownBy(
                        () -> as.apply(new Credentials(Sandbox.USER, "guess")).decide(Decision.ABORT))
                .hasMessageContaining("refused the user")
                .hasMessageNotContaining("guess");
        assertThatThrownBy(() -> as.apply(new Credentials(
                                Sandbox.READER, cluster.sandbox().password()))
                        .decide(Decision.ABORT))
                .hasMessageContaining("lacks the grant INSERT");
        run.commit();
        assertLoaded(1000);
    }

    @Test
    void noPasswordGoesInClearToAnotherMachine() {
        Load load = loader.upload(ROWS).committer().settle().load();
        Node remote = new Node("n", "http://192.0.2.1:8123", false, "http://192.0.2.1:8471", "");
        Load elsewhere = new Load(
                "x",
                load.run(),
                load.table(),
                Route.PARTS,
                Mode.APPEND,
                "sluice",
                List.of(new Load.Member(remote, 0, "", List.of(), List.of())),
                false);
        assertThatThrownBy(() -> new Access(cluster.entry().account(), Duration.ZERO, false).participant(elsewhere, 0))
                .hasMessageContaining("--allow-cleartext");
    }

    @ParameterizedTest
    @ValueSource(strings = {"../escape", "..", "/tmp/escape", "a/b", ".hidden", "a\0b"})
    void noNameReachesOutsideTheUpload(String name) {
        Loader.Uploaded run = loader.upload(ROWS + " LIMIT 0");
        assertThatThrownBy(() -> run.node(0)
                        .upload(
                                new Shipment(0, "0", 1, 0, false),
                                out -> PartStream.write(out, sink -> {
                                    sink.beginFile(name);
                                    sink.endFile(new FileHasher().digest());
                                })))
                .hasMessageContaining("not a valid name");
        assertThatThrownBy(() -> new Shipment(0, name, 1, 0, false)).hasMessageContaining("not a valid partition id");
        assertThatThrownBy(() -> new Staging(detached(), name)).hasMessageContaining("not a valid token");
        assertLoaded(0);
    }

    @Test
    void aFlippedByteOrALostReplyOnlyRepeatsTheUpload() {
        AtomicInteger uploads = new AtomicInteger();
        front.script(request -> {
            int upload = request.uri().getPath().contains("/parts/") ? uploads.incrementAndGet() : 0;
            if (upload == 1) {
                request.body()[request.body().length / 2] ^= 1;
            }
            Proxy.Reply reply = pass(request);
            if (upload == 2) {
                throw new IOException("lost");
            }
            return reply;
        });
        loader.upload(ROWS).commit();
        assertThat(uploads).hasValue(5);
        assertLoaded(1000);
    }

    @Test
    void aSampleThatDiffersSendsTheLoadByTheInsertRouteAndOneThatAgreesIsNotRepeated() {
        TableName odd = cluster.create(
                cluster.newDatabase(), "t", "(n UInt64, sampled UInt8) ENGINE = MergeTree ORDER BY n", "n");
        AtomicInteger runs = new AtomicInteger();
        front.script(request -> {
            Proxy.Reply reply = pass(request);
            if (request.uri().getPath().endsWith("/finish") && runs.incrementAndGet() == 1) {
                // As if the engine had read the sample's part otherwise.
                String written = cluster.entry()
                        .value("SELECT name FROM system.tables WHERE database = 'sluice' AND match(name, '_c.*a$')");
                cluster.entry().execute("INSERT INTO sluice." + Sql.identifier(written) + " VALUES (1, 1)");
            }
            return reply;
        });
        assertThat(receivers.loader(odd).load(ROWS).reason()).contains("a sample written as parts differs");
        assertThat(receivers.loader(odd).load(ROWS).reason()).isEmpty();
        int before = runs.get();
        receivers.loader(odd).load(ROWS);
        assertThat(runs).hasValue(before + 1);
        assertThat(cluster.entry().value("SELECT count() FROM " + odd)).isEqualTo("3000");
    }

    @Test
    void uploadsWaitForDiskAndForTheirTurnAndHaveALargestSize() {
        try {
            Map.of(
                            new Limits(1, 1 << 30, Long.MAX_VALUE),
                            "MiB free",
                            new Limits(0, 1 << 30, 0),
                            "its limit",
                            new Limits(1, 100, 0),
                            "limit of 100 bytes")
                    .forEach((limits, message) -> {
                        receivers.start(SandboxNode::url, limits);
                        assertThatThrownBy(() ->
                                        loader.patience(Duration.ofMillis(100)).load(ROWS + " WHERE n = 1"))
                                .hasMessageContaining(message)
                                .hasMessageContaining("nothing was loaded");
                    });
        } finally {
            receivers.start(SandboxNode::url, Limits.DEFAULT);
        }
        assertLoaded(0);
    }

    @Test
    void aRateLimitIsKept() {
        long start = System.nanoTime();
        long bytes = loader.rate(400_000)
                .load("SELECT cityHash64(number) AS n FROM numbers(100000)")
                .outcome()
                .decision()
                .bytes();
        assertThat((System.nanoTime() - start) / 1e9).isGreaterThan(0.95 * bytes / 400_000);
    }

    @Test
    void metricsCountTheRows() throws IOException {
        loader.load(ROWS);
        assertThat(pass(new Proxy.Sent("GET", URI.create("/metrics"), Map.of(), new byte[0]))
                        .text())
                .containsPattern("sluice_receive_rows_total [1-9]")
                .contains("sluice_receive_calls_seconds_count{status=\"200\",step=\"POST finish\"}");
    }

    private static Proxy.Reply pass(Proxy.Sent request) throws IOException {
        return request.forward("http://127.0.0.1:" + cluster.sandbox().node(1).receivePort());
    }

    private void assertLoaded(int rows) {
        assertThat(cluster.entry().value("SELECT count() FROM " + table)).isEqualTo(Integer.toString(rows));
        assertThat(cluster.leftovers(table.database())).isEmpty();
    }

    private Path detached() {
        return Path.of(
                TableDefinition.read(cluster.entry(), new TableName(table.database(), "t_local"))
                        .dataPaths()
                        .get(0),
                "detached");
    }
}
