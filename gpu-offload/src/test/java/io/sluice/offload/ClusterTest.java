package io.sluice.offload;

import static io.sluice.offload.Sidecars.assertFunnel;
import static io.sluice.offload.Sidecars.funnel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.bridge.Datasets;
import io.sluice.bridge.ShardStatus;
import io.sluice.bridge.ViewSet;
import io.sluice.core.Parallel;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.move.MoveCounter;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where users' rows are, and which sidecars answer. */
class ClusterTest {
    private static final List<String> STEPS = List.of("event = 'e0'", "event = 'e1'", "n > 3");
    private static final String ARGUMENTS = "steps = " + Sql.literals(STEPS) + ", window_seconds = 30";

    private static Sidecars sidecars;

    @BeforeAll
    static void start() {
        sidecars = new Sidecars((sandbox, node) -> Map.of(
                "config.d",
                "<remote_servers><pairs><shard>%s</shard><shard>%s%s</shard></pairs></remote_servers>"
                        .formatted(
                                Cluster.replica(sandbox, 1),
                                Cluster.replica(sandbox, 2),
                                Cluster.replica(sandbox, 3))));
    }

    @AfterEach
    void restart() {
        sidecars.restart(1 << 30, Duration.ofMinutes(5));
    }

    @AfterAll
    static void stop() {
        sidecars.close();
    }

    @Test
    void aMisplacedRowMakesTheShardsExchangeUntilTheDatasetIsAddedAgain() {
        TableName table = sidecars.dataset(3000, 5);
        assertThat(sidecars.datasets().status(table, false)).noneMatch(ShardStatus::exchanging);
        sidecars.cluster.everywhere(
                "INSERT INTO " + table + "_local (user, event, secret) VALUES (99999, 'e0', 'stray')");
        sidecars.cluster.nodes().forEach(node -> assertFunnel(node, table, STEPS, 30, ""));
        assertThat(sidecars.datasets().status(table, false)).allMatch(ShardStatus::exchanging);

        sidecars.cluster.everywhere("DELETE FROM " + table + "_local WHERE secret = 'stray'");
        sidecars.add(table);
        sidecars.cluster.nodes().forEach(node -> assertFunnel(node, table, STEPS, 30, ""));
        assertThat(sidecars.datasets().status(table, false)).noneMatch(ShardStatus::exchanging);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cityHash64(user)", "rand()"})
    void aQueryThatMeetsACutOverWaitsForThePart(String key) {
        TableName table = sidecars.table("UInt64", "DateTime", key);
        sidecars.insert(table, "%s", 3000, 0, 5);
        List<Long> whole = funnel(sidecars.entry(), sidecars.add(table), ARGUMENTS);
        TableName local = new TableName(table.database(), "events_local");
        MoveCounter counter = new MoveCounter(sidecars.cluster.nodes().get(1), local);
        counter.create();
        counter.set(new MoveCounter.Reading("first", true));
        counter.node().execute("ALTER TABLE " + local + " DETACH PARTITION ALL");

        CompletableFuture<List<Long>> answer = Parallel.start(() -> funnel(sidecars.entry(), table, ARGUMENTS));
        Parallel.sleep(Duration.ofMillis(700));
        counter.node().execute("ALTER TABLE " + local + " ATTACH PARTITION ALL");
        assertThat(answer).isNotDone();
        counter.set(new MoveCounter.Reading("second", false));
        assertThat(Parallel.await(answer)).isEqualTo(whole);
    }

    @Test
    void aShardThatIsDownIsAnErrorAndARestartNeedsNoStep() {
        TableName table = sidecars.dataset(3000, 5);
        sidecars.stop(1);
        assertThatThrownBy(() -> funnel(sidecars.entry(), table, ARGUMENTS))
                .hasMessageContaining("no answer from the sidecar");
        restart();
        assertThat(sidecars.datasets().status(table, false))
                .allMatch(shard -> shard.warm().equals("nothing"));
        assertFunnel(sidecars.entry(), table, STEPS, 30, "");
    }

    /** The Distributed table writes to both replicas itself. */
    @ParameterizedTest
    @ValueSource(strings = {"cityHash64(user)", "rand()"})
    void aShardWithReplicasCountsOnceWhicheverIsUp(String key) {
        String database = sidecars.table("UInt64", "DateTime", "1").database();
        TableName table = new TableName(database, "paired");
        sidecars.cluster.everywhere(
                "CREATE TABLE %s AS %s.events_local ENGINE = Distributed(pairs, %2$s, events_local, %s)"
                        .formatted(table, database, key));
        sidecars.insert(table, "%s", 3000, 0, 5);
        sidecars.add(table);
        sidecars.cluster.nodes().forEach(node -> assertFunnel(node, table, STEPS, 30, ""));
        sidecars.stop(1);
        sidecars.insert(table, "%s", 500, 1, 5);
        assertFunnel(sidecars.entry(), table, STEPS, 30, "");
        sidecars.stop(2);
        assertThatThrownBy(() -> funnel(sidecars.entry(), table, ARGUMENTS))
                .hasMessageContaining("no answer from the sidecar");
    }

    @Test
    void aDistributedTablePointedElsewhereIsFollowed() {
        TableName table = sidecars.dataset(100, 5);
        assertFunnel(sidecars.entry(), table, STEPS, 30, "");
        sidecars.cluster.everywhere("CREATE OR REPLACE TABLE %s AS %s".formatted(table, sidecars.dataset(4000, 5)));
        assertFunnel(sidecars.entry(), table, STEPS, 30, "");
    }

    @Test
    void datasetsAreListedAndDroppedAndNeverReplaceAUsersTable() {
        TableName table = sidecars.dataset(100, 5);
        Datasets datasets = sidecars.datasets();
        datasets.addTenant(table, "acme", "n = 1");
        assertThat(datasets.list())
                .filteredOn(views -> views.dataset().table().equals(table))
                .extracting(ViewSet::tenant)
                .containsExactly("", "acme");
        assertThat(datasets.status(table, false).stream()
                        .mapToLong(ShardStatus::rows)
                        .sum())
                .isEqualTo(100);
        datasets.drop(table);
        assertThat(sidecars.cluster.nodes().get(2).values("SHOW TABLES FROM " + table.database()))
                .containsExactly("events", "events_local");

        sidecars.cluster.nodes().get(1).execute("CREATE TABLE " + table + "_trend (n UInt8) ENGINE = Memory");
        assertThatThrownBy(() -> sidecars.add(table)).hasMessageContaining("is not Sluice's");
    }
}
