package io.sluice.receive;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.CommitPendingException;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.fixture.Loader;
import io.sluice.core.fixture.Proxy;
import io.sluice.core.fixture.ScriptedReplica;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.protocol.Route;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.TableDefinition;
import io.sluice.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The decisions for one shard of three replicas, each a {@link ScriptedReplica}. */
class ReplicaTest {
    private static final String ROWS = "SELECT number AS n FROM numbers(100)";
    private static final List<Proxy> proxies = new ArrayList<>();
    private static Receivers receivers;
    private static Cluster cluster;
    private List<ScriptedReplica> replicas;
    private TableName local;
    private Loader loader;

    @BeforeAll
    static void start() {
        receivers = new Receivers(new Cluster(3, (sandbox, node) -> {
            proxies.add(new Proxy(request -> request.forward(node.url())));
            return Map.of(
                    "config.d",
                    "<macros><sluice_http_url>%s</sluice_http_url></macros><remote_servers><copies><shard><internal_replication>true</internal_replication>%s</shard></copies></remote_servers>"
                            .formatted(
                                    proxies.get(node.shard() - 1).url(),
                                    IntStream.rangeClosed(1, 3)
                                            .mapToObj(shard -> Cluster.replica(sandbox, shard))
                                            .collect(joining())));
        }));
        cluster = receivers.cluster;
        receivers.start(node -> proxies.get(node.shard() - 1).url(), Limits.DEFAULT);
    }

    @AfterAll
    static void stop() {
        receivers.close();
        proxies.forEach(Proxy::close);
    }

    @BeforeEach
    void createTable() {
        cluster.sandbox().startEngines(Cluster.ENVIRONMENT);
        replicas = cluster.nodes().stream()
                .map(node -> new ScriptedReplica(node.url()))
                .toList();
        IntStream.range(0, 3).forEach(i -> proxies.get(i).script(replicas.get(i)));
        local = new TableName(cluster.newDatabase(), "r");
        cluster.everywhere("CREATE TABLE " + local + " (n UInt64) ENGINE = MergeTree ORDER BY n");
        cluster.everywhere(
                "CREATE TABLE %s_all AS %1$s ENGINE = Distributed(copies, %s, r)".formatted(local, local.database()));
        ClickHouse last = cluster.nodes().get(2);
        loader = new Loader(last, new TableName(local.database(), "r_all"))
                .id("day")
                .patience(Duration.ofMillis(200));
    }

    @ParameterizedTest
    @EnumSource(Route.class)
    void oneReplicaTakesTheRowsAndASecondIsWaitedFor(Route route) {
        assertThat(loader.route(route).load(ROWS, ROWS).outcome().warnings()).isEmpty();
        assertThat(rows()).containsExactly("200", "0", "0");
        assertThat(replicas.get(1).statements).anyMatch(sql -> sql.contains("SYSTEM SYNC REPLICA " + local.sql()));
        assertThat(replicas.get(0).statements)
                .noneMatch(sql -> sql.contains("/tables/") || sql.contains("MOVE PARTITION"));
        assertThat(cluster.entry()
                        .value("SELECT uniqExact(hash_of_all_files) FROM system.parts WHERE level = 0 AND "
                                + local.matches("table")))
                .isEqualTo("2");
    }

    @Test
    void aPartCarriesTheTablesMetadataVersion() {
        List<String> versions = new ArrayList<>();
        replicas.get(0).onAttach = request -> {
            versions.add(Files.readString(staged().resolve("metadata_version.txt")));
            return replicas.get(0).pass(request);
        };
        loader.load(ROWS);
        assertThat(versions).containsExactly("7");
    }

    @Test
    void aReplicaThatIsDownOrReadOnlyIsPassedOverAndTheIdStillCounts() {
        cluster.sandbox().daemon(cluster.sandbox().node(1), Sandbox.ENGINE).kill();
        replicas.get(1).readOnly = true;
        assertThat(loader.load(ROWS).outcome().warnings())
                .singleElement()
                .asString()
                .contains("one copy");
        cluster.sandbox().startEngines(Cluster.ENVIRONMENT);
        cluster.sandbox().daemon(cluster.sandbox().node(2), Sandbox.ENGINE).kill();
        assertThat(loader.load(ROWS).repeated()).isTrue();
        cluster.sandbox().daemon(cluster.sandbox().node(1), Sandbox.ENGINE).kill();
        assertThatThrownBy(() -> loader.id("other").load(ROWS)).hasMessageContaining("cannot be ruled out");
        cluster.sandbox().startEngines(Cluster.ENVIRONMENT);
        assertThat(rows()).containsExactly("0", "0", "100");
    }

    @Test
    void withNoWritableReplicaNothingStarts() {
        replicas.forEach(replica -> replica.readOnly = true);
        assertThatThrownBy(() -> loader.load(ROWS)).hasMessageContaining("read-only");
    }

    @Test
    void aReplicatedTableThatIsNamedItselfFindsItsReplicas() {
        replicas.get(0).readOnly = true;
        new Loader(cluster.entry().at(proxies.get(0).url()), local).load(ROWS);
        assertThat(rows()).containsExactly("0", "100", "0");
    }

    @Test
    void aSecondCopyThatDoesNotComeLeavesTheLoadToResume() {
        replicas.get(1).onSync =
                request -> new Proxy.Reply(408, "Code: 159. DB::Exception: SYNC REPLICA: command timed out");
        assertThatThrownBy(() -> loader.load(ROWS))
                .isInstanceOf(CommitPendingException.class)
                .hasMessageContaining("has not fetched the rows");
        replicas.get(1).onSync = request -> new Proxy.Reply(500, "Code: 242. DB::Exception: Table is in readonly mode");
        assertThat(loader.loads().resume("day", Doubt.UNKNOWN).warnings()).isEmpty();
        assertThat(rows()).containsExactly("100", "0", "0");
    }

    @Test
    void aPartThatIsSkippedAtItsFirstAttachIsNotTakenForLoaded() {
        replicas.get(0).onAttach = request -> skip();
        assertThatThrownBy(() -> loader.load(ROWS))
                .isInstanceOf(CommitPendingException.class)
                .hasMessageContaining("without taking it");
        assertThat(staged()).exists();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPartThatKeeperTookBeforeTheReplyWasLostIsSkippedAndCleanedUp(boolean withError) {
        replicas.get(0).onAttach = request -> {
            replicas.get(0).onAttach = again -> withError
                    ? new Proxy.Reply(500, "Code: 49. DB::Exception: Unexpected deduplicated part with relative path")
                    : skip();
            return new Proxy.Reply(500, "Code: 319. DB::Exception: Unknown status of part");
        };
        loader.load(ROWS);
        assertThat(cluster.leftovers(local.database())).isEmpty();
    }

    @Test
    void aPartThatARestartedReplicaSetAsideIsAttachedAgain() {
        replicas.get(0).onAttach = request -> {
            replicas.get(0).onAttach = replicas.get(0)::pass;
            Files.move(staged(), staged().resolveSibling("ignored_all_5_5_0"));
            throw new IOException("the replica died");
        };
        loader.load(ROWS);
        assertThat(rows()).containsExactly("100", "0", "0");
    }

    private Proxy.Reply skip() throws IOException {
        Files.move(staged(), staged().resolveSibling("all_1_1_0"));
        return new Proxy.Reply(200, "");
    }

    private Path staged() {
        return FileTrees.list(Path.of(
                        TableDefinition.read(cluster.entry(), local).dataPaths().get(0), "detached"))
                .get(0);
    }

    private List<String> rows() {
        return cluster.nodes().stream()
                .map(node -> node.value("SELECT count() FROM " + local))
                .toList();
    }
}
