package io.sluice.rebalance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.fixture.Proxy;
import io.sluice.core.fixture.ScriptedReplica;
import io.sluice.core.move.MoveCounter;
import io.sluice.core.sql.TableName;
import io.sluice.rebalance.run.Pace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two shards of two replicas, each a {@link ScriptedReplica}: rows move from the first node to the third. */
class ReplicatedTest {
    private static Stage stage;
    private List<ScriptedReplica> replicas;
    private TableName table;

    @BeforeAll
    static void start() {
        stage = new Stage((_, _) -> "", true);
    }

    @AfterAll
    static void stop() throws Exception {
        stage.close();
    }

    @BeforeEach
    void createTable() {
        table = new TableName(stage.cluster.newDatabase(), "r_all");
        stage.cluster.everywhere(
                "CREATE TABLE " + table.database() + ".r (n UInt64) ENGINE = MergeTree ORDER BY n" + Stage.UNMERGED);
        stage.cluster.everywhere("CREATE TABLE %s AS %s.r ENGINE = Distributed(pairs, %2$s, r, rand())"
                .formatted(table, table.database()));
        // Identical parts, which a Replicated table would take for one.
        IntStream.range(0, 8)
                .forEach(i -> stage.node(1 + i % 2)
                        .execute("INSERT INTO " + table.database() + ".r SELECT * FROM numbers(100)"));
        replicas = stage.cluster.nodes().stream()
                .map(node -> new ScriptedReplica(node.url()))
                .toList();
        stage.calls = (_, _, pass) -> pass.get();
        stage.statements = (node, request, _) -> {
            if (request.text().contains("zookeeper_name")) {
                return new Proxy.Reply(200, "/tables/" + (node + 1) / 2 + "\n");
            }
            if (request.text().contains("`r` DETACH PART")) {
                request.forward(stage.node(2).url());
            }
            return replicas.get(node - 1).answer(request);
        };
    }

    @Test
    void oneReplicaAttachesUniquePartsAndEveryReplicaIsCleanedUp() throws IOException {
        stage.rebalance(table);

        assertThat(rows()).containsExactly("200", "200", "200", "0");
        assertThat(stage.node(3)
                        .value("SELECT uniqExact(hash_of_all_files) FROM system.parts WHERE database = '"
                                + table.database() + "'"))
                .isEqualTo("2");
        for (String part :
                stage.node(3).values("SELECT path FROM system.parts WHERE database = '" + table.database() + "'")) {
            assertThat(Files.exists(Path.of(part, "uuid.txt"))).isTrue();
        }
        assertThat(replicas.get(3).statements).anyMatch(sql -> sql.contains("SYSTEM SYNC REPLICA"));
        assertThat(stage.cluster.leftovers(table.database())).isEmpty();
    }

    @Test
    void theSourceKeepsItsCopyUntilTheTargetHasASecond() {
        replicas.get(3).onSync = _ -> new Proxy.Reply(503, "");
        assertThatThrownBy(() -> stage.rebalancer(Duration.ZERO).apply(stage.plan(table), new Pace(0, 1, 600)))
                .hasMessageContaining("second copy");
        assertThat(stage.node(1)
                        .values("SELECT name FROM system.detached_parts WHERE database = '" + table.database() + "'"))
                .isNotEmpty();
        assertThat(new MoveCounter(stage.node(4), new TableName(table.database(), "r"))
                        .read()
                        .open())
                .as("the lagging replica's readers wait")
                .isTrue();

        replicas.get(3).onSync = _ -> new Proxy.Reply(200, "");
        stage.rollback(table);
        assertThat(rows()).containsExactly("300", "300", "100", "0");
        assertThat(stage.cluster.leftovers(table.database())).isEmpty();
    }

    @Test
    void aShardWithoutASecondHealthyReplicaOrReplicationIsRefused() {
        replicas.get(3).readOnly = true;
        assertThatThrownBy(() -> stage.plan(table)).hasMessageContaining("fewer than two healthy replicas");
        stage.statements = (_, _, pass) -> pass.get();
        assertThatThrownBy(() -> stage.plan(table)).hasMessageContaining("is not Replicated");
    }

    private List<String> rows() {
        return stage.cluster.nodes().stream()
                .map(node -> node.value("SELECT count() FROM " + table.database() + ".r"))
                .toList();
    }
}
