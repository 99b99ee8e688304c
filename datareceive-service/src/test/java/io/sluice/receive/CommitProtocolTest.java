package io.sluice.receive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.Parallel;
import io.sluice.core.bytes.Digest;
import io.sluice.core.bytes.FileHasher;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.HttpException;
import io.sluice.core.commit.CommitPendingException;
import io.sluice.core.commit.Committer;
import io.sluice.core.commit.Decision;
import io.sluice.core.commit.Load;
import io.sluice.core.commit.Names;
import io.sluice.core.commit.ReceiveClient;
import io.sluice.core.commit.StagedPart;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.load.LoadPlan;
import io.sluice.core.nativeformat.NativeReader;
import io.sluice.core.part.PartSink;
import io.sluice.core.part.PartWriter;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.type.DataType.IntegerType;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.FixedVector;
import io.sluice.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommitProtocolTest {
    private static final String ROWS = "SELECT number AS n FROM numbers(1000)";
    private static Receivers receivers;
    private static Cluster cluster;

    private TableName table;
    private LoadPlan plan;
    private Committer committer;
    private String id;

    @BeforeAll
    static void start() {
        receivers = new Receivers(2);
        cluster = receivers.cluster;
    }

    @AfterAll
    static void stop() throws IOException {
        receivers.close();
    }

    @BeforeEach
    void begin() {
        table = cluster.create(
                cluster.newDatabase(), "t", "(n UInt64) ENGINE = MergeTree PARTITION BY n % 3 ORDER BY n", "n");
        plan = receivers.begin(table);
        committer = plan.committer();
        id = committer.load().id();
    }

    @Test
    void onlyTheCommittedAttemptOfARetriedTaskIsLoaded() throws IOException {
        upload();
        List<StagedPart> second = upload();
        assertThat(rows()).isZero();
        committer.commit(second);
        committer.commit(second);
        assertThat(rows()).isEqualTo(1000);
        assertThat(staged()).isEmpty();
    }

    @Test
    void identicalPartsOfTwoTasksAreBothLoaded() {
        committer.commit(Stream.concat(upload().stream(), upload().stream()).toList());
        assertThat(rows()).isEqualTo(2000);
    }

    @Test
    void anAbortBeatsALaterCommitAndLeavesNothing() throws IOException {
        List<StagedPart> parts = upload();
        assertThat(committer.settle().commit()).isFalse();
        assertThatThrownBy(() -> committer.commit(parts)).hasMessageContaining("nothing was loaded");
        assertThatThrownBy(this::upload).hasMessageContaining("takes no more parts");
        assertThat(rows()).isZero();
        assertThat(staged()).isEmpty();
    }

    @Test
    void anyoneFinishesADecidedLoadAfterEverythingCrashed() throws IOException {
        decideToCommit();
        receivers.stop();
        cluster.restart();
        receivers.start();
        Load stored = new ReceiveClient(committer.node(1).url(), cluster.entry().account())
                .status(id)
                .load();
        assertThat(new Committer(stored, cluster.entry().account()).settle().rows())
                .isEqualTo(1000);
        assertThat(rows()).isEqualTo(1000);
    }

    @Test
    void aCrashDuringTheAttachesNeitherLosesNorDoublesAPart() throws IOException {
        List<StagedPart> own = decideToCommit().parts().stream()
                .filter(part -> part.node() == 0)
                .toList();
        // The state after a crash: one part attached, one between the engine's two renames, one untouched.
        Staging staging = new Staging(detached().getParent(), committer.load().run());
        new LoadRecords(cluster.sandbox().node(1).directory().resolve("ledger/loads/" + id), this).markAttaching();
        new Attacher(cluster.entry(), committer.load().table(), staging).attach(own.get(0), false);
        String halfway = staging.name(own.get(1).upload());
        Files.move(detached().resolve(halfway), detached().resolve("attaching_" + halfway));

        committer.settle();
        assertThat(rows()).isEqualTo(1000);
        assertThat(staged()).isEmpty();
    }

    @Test
    void racingFinishersAttachEachPartOnce() {
        decideToCommit();
        Parallel.forEach(List.of(1, 2, 3, 4), unused -> committer.settle());
        assertThat(rows()).isEqualTo(1000);
    }

    @Test
    void aTableAlteredDuringTheLoadGetsNothing() throws IOException {
        List<StagedPart> parts = upload();
        cluster.nodes().get(1).execute("ALTER TABLE " + table + "_local ADD COLUMN m UInt8");
        assertThatThrownBy(() -> committer.commit(parts))
                .hasMessageContaining("altered or replaced")
                .hasMessageContaining("nothing was loaded");
        assertThat(rows()).isZero();
        assertThat(staged()).isEmpty();
    }

    @Test
    void aTableAlteredAfterTheCommitPointKeepsTheLoadWaiting() {
        decideToCommit();
        cluster.entry().execute("ALTER TABLE " + table + "_local ADD COLUMN m UInt8");
        assertThatThrownBy(committer::settle)
                .isInstanceOf(CommitPendingException.class)
                .hasMessageContaining("loads resume " + id);
        cluster.entry().execute("ALTER TABLE " + table + "_local DROP COLUMN m");
        committer.settle();
        assertThat(rows()).isEqualTo(1000);
    }

    @Test
    void aPartDeletedBeforeTheCommitFailsIt() throws IOException {
        List<StagedPart> parts = upload();
        new Staging(detached().getParent(), committer.load().run())
                .delete(parts.get(0).upload());
        assertThatThrownBy(() -> committer.commit(parts)).hasMessageContaining("is missing");
        assertThat(rows()).isZero();
    }

    @Test
    void aLoadIdIsUsedOnce() {
        committer.commit(upload());
        assertThatThrownBy(() ->
                        LoadPlan.create(cluster.entry(), table, id).committer().begin())
                .hasMessageContaining("used before");
        assertThat(rows()).isEqualTo(1000);
    }

    @Test
    void aServiceOfAnotherNodeIsRecognised() {
        List<Load.Participant> nodes = committer.load().nodes();
        Load crossed = new Load(
                "crossed",
                Names.newToken(),
                committer.load().table(),
                List.of(new Load.Participant(
                        nodes.get(0).identity(),
                        nodes.get(1).receiveUrl(),
                        nodes.get(0).tableVersion())));
        assertThatThrownBy(() -> new Committer(crossed, cluster.entry().account()).begin())
                .hasMessageContaining("belongs to the node");
    }

    @Test
    void callersNeedClickHousesPasswordAndItsInsertGrant() {
        String url = committer.node(0).url();
        assertThatThrownBy(
                        () -> new ReceiveClient(url, new Credentials(Sandbox.USER, "guess")).decide(id, Decision.ABORT))
                .hasMessageContaining("refused the user")
                .hasMessageNotContaining("guess");
        assertThatThrownBy(() -> new ReceiveClient(
                                url,
                                new Credentials(
                                        Sandbox.READER, cluster.sandbox().password()))
                        .decide(id, Decision.ABORT))
                .hasMessageContaining("may not insert");
        assertThat(committer.node(0).status(id).decision()).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"../escape", "..", "/tmp/escape", "a/b", ".hidden", "a\0b"})
    void noNameReachesOutsideTheUpload(String name) throws IOException {
        assertThatThrownBy(() -> committer.node(0).upload(id, "0", 1, sink -> {
                    sink.beginFile(name);
                    sink.endFile(new FileHasher().digest());
                }))
                .hasMessageContaining("not a valid name");
        assertThatThrownBy(() -> committer.node(0).upload(id, name, 1, sink -> {}))
                .hasMessageContaining("not a valid partition id");
        assertThatThrownBy(() -> committer.node(0).status(name)).isInstanceOf(HttpException.class);
        assertThat(staged()).isEmpty();
    }

    @Test
    void aFlippedByteIsCaughtAndTheUploadRepeated() throws IOException {
        Block block = cluster.entry().read("SELECT toUInt64(6) AS n", "Native", NativeReader::readAll);
        FixedVector partition = new FixedVector(IntegerType.UINT8);
        partition.addZero();
        PartWriter writer = new PartWriter(plan.layout(), block, new int[] {0}, List.of(partition), block.scalars());
        AtomicInteger attempts = new AtomicInteger();
        StagedPart part = committer.node(0).upload(id, "0", 1, sink -> {
            boolean damage = attempts.incrementAndGet() == 1;
            writer.write(0, 1, new PartSink() {
                @Override
                public void beginFile(String name) throws IOException {
                    sink.beginFile(name);
                }

                @Override
                public void write(byte[] bytes, int from, int length) throws IOException {
                    bytes[from] ^= (byte) (damage ? 1 : 0);
                    sink.write(bytes, from, length);
                }

                @Override
                public void endFile(Digest digest) throws IOException {
                    sink.endFile(digest);
                }
            });
        });
        assertThat(attempts).hasValue(2);
        assertThat(staged()).hasSize(1);
        committer.commit(List.of(part));
        assertThat(cluster.entry().value("SELECT n FROM " + table)).isEqualTo("6");
    }

    private Decision decideToCommit() {
        Decision commit = new Decision(true, upload());
        committer.node(0).prepare(id, commit);
        committer.node(1).prepare(id, commit);
        return committer.node(0).decide(id, commit);
    }

    private List<StagedPart> upload() {
        return receivers.upload(plan, ROWS, 1 << 30);
    }

    private long rows() {
        return Long.parseLong(cluster.entry().value("SELECT count() FROM " + table));
    }

    private Path detached() {
        return Path.of(
                TableDefinition.read(cluster.entry(), committer.load().table())
                        .dataPaths()
                        .get(0),
                "detached");
    }

    private List<Path> staged() throws IOException {
        return Staging.list(detached());
    }
}
