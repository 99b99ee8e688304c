package io.sluice.receive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.commit.CommitPendingException;
import io.sluice.core.commit.Loads;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.fixture.Loader;
import io.sluice.core.fixture.Proxy;
import io.sluice.core.load.LoadRun;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.protocol.Mode;
import io.sluice.core.protocol.Route;
import io.sluice.core.protocol.StagedPart;
import io.sluice.core.sql.TableName;
import io.sluice.sandbox.SandboxNode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commit on both routes, with each node's SQL passing a proxy that can lose it. */
@ParameterizedClass
@EnumSource(Route.class)
class CommitProtocolTest {
    private static final String ROWS = "SELECT number AS n FROM numbers(1000)";
    private static final String MOVES = "(?s).*ALTER TABLE `db\\d+`.*(ATTACH PART|REPLACE).*|.*MOVE PARTITION.*";
    private static final List<Proxy> proxies = new ArrayList<>();
    private static Receivers receivers;
    private static Cluster cluster;

    @Parameter
    Route route;

    private TableName table;
    private Loader loader;

    @BeforeAll
    static void start() {
        receivers = new Receivers(new Cluster(2, (sandbox, node) -> {
            proxies.add(new Proxy(request -> request.forward(node.url())));
            return Map.of(
                    "config.d",
                    "<macros><sluice_http_url>" + proxies.get(node.shard() - 1).url() + "</sluice_http_url></macros>");
        }));
        cluster = receivers.cluster;
        restartReceivers();
    }

    @AfterAll
    static void stop() {
        receivers.close();
        proxies.forEach(Proxy::close);
    }

    @BeforeEach
    void createTable() {
        table = cluster.create(
                cluster.newDatabase(), "t", "(n UInt64) ENGINE = MergeTree PARTITION BY n % 3 ORDER BY n", "n");
        loader = receivers.loader(table).route(route).id("day").patience(Duration.ofMillis(200));
    }

    @AfterEach
    void nothingIsLeft() {
        heal();
        assertThat(cluster.leftovers(table.database())).isEmpty();
    }

    @Test
    void onlyTheCommittedAttemptOfARetriedTaskIsLoaded() {
        Loader.Uploaded run = loader.upload(ROWS);
        List<StagedPart> second = loader.attempt(run.plan(), ROWS);
        assertThat(rows()).isZero();
        run.committer().commit(second, "");
        assertThat(rows()).isEqualTo(1000);
    }

    @Test
    void identicalPartsOfTwoTasksAreBothLoaded() {
        loader.load(ROWS, ROWS);
        assertThat(rows()).isEqualTo(2000);
    }

    @Test
    void anAbortBeatsALaterCommitOrUpload() {
        Loader.Uploaded run = loader.upload(ROWS);
        assertThat(loader.loads().list()).extracting(Loads.Entry::state).containsExactly(Loads.State.OPEN);
        assertThatThrownBy(() -> loader.loads().resume("day", Doubt.UNKNOWN)).hasMessageContaining("has not committed");
        loader.loads().abort("day");
        assertThatThrownBy(run::commit).hasMessageContaining("nothing was loaded");
        assertThatThrownBy(() -> loader.attempt(run.plan(), ROWS)).hasMessageContaining("takes no more parts");
        assertThat(rows()).isZero();
    }

    @Test
    void aFinishedIdAddsNothingOnEitherRouteAndRefusesOtherInput() {
        assertThat(loader.load(ROWS).repeated()).isFalse();
        for (Route again : Route.values()) {
            assertThat(loader.route(again)
                            .load(ROWS + " WHERE n < 5", ROWS + " WHERE n >= 5")
                            .repeated())
                    .isTrue();
        }
        assertThatThrownBy(() -> loader.load(ROWS + " WHERE n > 0")).hasMessageContaining("other input");
        assertThatThrownBy(() -> loader.loads().abort("day")).hasMessageContaining("has committed");
        assertThat(rows()).isEqualTo(1000);
    }

    @Test
    void ofTwoDriversWithOneIdExactlyOneLoads() {
        List<Loader.Uploaded> runs = List.of(loader.upload(ROWS), loader.upload(ROWS));
        assertThat(Parallel.map(runs, run -> run.commit().load().run()))
                .hasSize(2)
                .containsOnly(loader.loads().resume("day", Doubt.UNKNOWN).load().run());
        assertThat(rows()).isEqualTo(1000);
    }

    @Test
    void aRerunOrAnHourOfSilenceCleansUpARunThatNeverCommitted() {
        loader.upload(ROWS);
        loader.load(ROWS);
        assertThat(cluster.leftovers(table.database())).isEmpty();
        loader.id("dead").upload(ROWS);
        loader.id("next").load(ROWS);
        assertThat(cluster.leftovers(table.database())).isNotEmpty();
        age("dead");
        loader.id("").load(ROWS);
        assertThat(rows()).isEqualTo(3000);
    }

    @Test
    void aCommittedRunIsFinishedNotCleanedUp() {
        cutOff(false, () -> loader.load(ROWS));
        assertThat(loader.loads().list()).extracting(Loads.Entry::state).containsExactly(Loads.State.COMMITTED);
        age("day");
        loader.id("").load(ROWS);
        assertThat(rows()).isEqualTo(2000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anyoneFinishesALoadAfterEverythingCrashed(boolean arrived) {
        cutOff(arrived, () -> loader.load(ROWS));
        cluster.restart();
        restartReceivers();
        loader.patience(Duration.ofSeconds(20));
        Parallel.forEach(
                List.of(1, 2),
                _ -> assertThat(loader.loads()
                                .resume("day", Doubt.UNKNOWN)
                                .decision()
                                .rows())
                        .isEqualTo(1000));
        assertThat(rows()).isEqualTo(1000);
    }

    @Test
    void aQueryIdThatTheEngineIsSlowToFreeDoesNotRestartTheCommit() {
        AtomicBoolean refused = new AtomicBoolean();
        proxies.get(0)
                .script(request -> request.text().contains("query_id=") && !refused.getAndSet(!refused.get())
                        ? new Proxy.Reply(500, "Code: 216. DB::Exception: Query with id = x is already running.")
                        : request.forward(cluster.sandbox().node(1).url()));
        loader.mode(Mode.OVERWRITE).patience(Duration.ZERO).load(ROWS);
        assertThat(rows()).isEqualTo(1000);
    }

    @Test
    void aMoverWhoseRowsARivalTookDoesNotThinkThemMoved() {
        SandboxNode node = cluster.sandbox().node(1);
        AtomicBoolean taken = new AtomicBoolean();
        proxies.get(0).script(request -> {
            Proxy.Reply reply = request.forward(node.url());
            Matcher rename = Pattern.compile("RENAME TABLE .* TO (.*)`").matcher(request.text());
            if (rename.find() && !taken.getAndSet(true)) {
                cluster.entry().at(node.url()).execute("RENAME TABLE %s` TO %1$sx`".formatted(rename.group(1)));
            }
            return reply;
        });
        loader.mode(Mode.OVERWRITE).patience(Duration.ofSeconds(20)).load(ROWS);
        assertThat(taken).isTrue();
        assertThat(rows()).isEqualTo(1000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRerunFinishesALoadWhoseTableHasSinceMerged(boolean arrived) {
        cutOff(arrived, () -> loader.load(ROWS));
        cluster.entry().execute("INSERT INTO " + table + " " + ROWS);
        cluster.everywhere("OPTIMIZE TABLE " + table + "_local FINAL");
        cluster.everywhere("SELECT sleep(1.1)"); // the node has then clearly been up for longer than the load
        assertThat(loader.load(ROWS).repeated()).isTrue();
        assertThat(rows()).isEqualTo(2000);
    }

    @Test
    void aMoveThatCannotBeJudgedWaitsForTheOperator() {
        assumeTrue(route == Route.INSERT);
        cutOff(false, () -> loader.load(ROWS));
        cluster.restart();
        cluster.entry().execute("INSERT INTO " + table + " " + ROWS);
        cluster.everywhere("OPTIMIZE TABLE " + table + "_local FINAL");
        assertThatThrownBy(() -> loader.loads().resume("day", Doubt.UNKNOWN)).hasMessageContaining("--in-doubt");
        loader.loads().resume("day", Doubt.MISSING);
        assertThat(rows()).isEqualTo(2000);
    }

    @Test
    void aTableAlteredOrDroppedDuringTheLoadGetsNothing() {
        Loader.Uploaded run = loader.upload(ROWS);
        cluster.everywhere("ALTER TABLE " + table + "_local ADD COLUMN m UInt8");
        assertThatThrownBy(run::commit)
                .hasMessageContaining("altered or replaced")
                .hasMessageContaining("nothing was loaded");
        Loader.Uploaded next = loader.upload(ROWS);
        cluster.nodes().get(1).execute("DROP TABLE " + table + "_local SYNC");
        assertThatThrownBy(next::commit)
                .hasMessageContaining("there is no table")
                .hasMessageContaining("nothing was loaded");
        assertThat(cluster.entry().value("SELECT count() FROM " + table + "_local"))
                .isEqualTo("0");
    }

    @Test
    void aTableAlteredAfterTheCommitPointKeepsTheLoadWaiting() {
        cutOff(false, () -> loader.load(ROWS));
        cluster.entry().execute("ALTER TABLE " + table + "_local ADD COLUMN m UInt8");
        assertThatThrownBy(() -> loader.loads().resume("day", Doubt.UNKNOWN))
                .isInstanceOf(CommitPendingException.class)
                .hasMessageContaining("undo that first");
        cluster.entry().execute("ALTER TABLE " + table + "_local DROP COLUMN m");
        loader.loads().resume("day", Doubt.UNKNOWN);
        assertThat(rows()).isEqualTo(1000);
    }

    @Test
    void anOverwriteReplacesItsPartitionsOnEveryShardAndNoOthers() {
        loader.load(ROWS);
        loader.id("").mode(Mode.OVERWRITE).load("SELECT arrayJoin([6000, 6006, 6004]) AS n");
        assertThat(cluster.entry().values("SELECT (n % 3, count()) FROM " + table + " GROUP BY n % 3 ORDER BY 1"))
                .containsExactly("(0,2)", "(1,1)", "(2,333)");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aCutOffOverwriteLeavesWholePartitionsAndItsResumeKeepsLaterRows(boolean replaced) {
        loader.id("").load(ROWS);
        // Only the first shard gets rows, so the second's partitions are emptied.
        cutOff(replaced, () -> loader.id("day").mode(Mode.OVERWRITE).load("SELECT arrayJoin([6000, 6002, 6004]) AS n"));
        assertThat(cluster.entry().values("SELECT count() FROM " + table + "_local GROUP BY n % 3 ORDER BY n % 3"))
                .containsExactly(replaced ? "1" : "167", "166", "167");
        cluster.entry().execute("INSERT INTO " + table + " VALUES (9000), (9003)");
        cluster.everywhere("OPTIMIZE TABLE " + table + "_local FINAL");
        cluster.restart();
        loader.loads().resume("day", Doubt.UNKNOWN);
        assertThat(cluster.entry().value("SELECT arraySort(groupArray(n)) FROM " + table))
                .isEqualTo(replaced ? "[6000,6002,6004,9000,9003]" : "[6000,6002,6004]");
    }

    @Test
    void concurrentOverwritesNeverMix() {
        List<Loader.Uploaded> runs = Stream.of(6000, 12000)
                .map(base ->
                        loader.id("").mode(Mode.OVERWRITE).upload("SELECT number + " + base + " AS n FROM numbers(60)"))
                .toList();
        List<Boolean> committed = Parallel.map(runs, run -> {
            try {
                return run.commit().decision().commit();
            } catch (SluiceException e) {
                assertThat(e).hasMessageContaining("nothing was loaded");
                return false;
            }
        });
        assertThat(committed).contains(true);
        assertThat(cluster.entry().value("SELECT (count(), max(n) - min(n)) FROM " + table))
                .isEqualTo("(60,59)");
    }

    @Test
    void anOverwriteNeedsAWordOnTheRowsOfViews() {
        cluster.everywhere(
                "CREATE MATERIALIZED VIEW %s_v ENGINE = MergeTree PARTITION BY n %% 3 ORDER BY n AS SELECT n FROM %1$s_local"
                        .formatted(table));
        String inView = "SELECT count() FROM cluster(sandbox, " + table + "_v)";
        loader.id("").load(ROWS);
        assertThatThrownBy(() -> loader.mode(Mode.OVERWRITE).load(ROWS)).hasMessageContaining("--view-rows");
        loader.mode(Mode.OVERWRITE_KEEPING_VIEW_ROWS).load(ROWS);
        assertThat(cluster.entry().value(inView)).isEqualTo("2000");
        loader.mode(Mode.OVERWRITE_REPLACING_VIEW_ROWS).load(ROWS);
        assertThat(cluster.entry().value(inView)).isEqualTo("1000");
        assertThat(rows()).isEqualTo(1000);
    }

    @Test
    void aLoadWaitsWhileItsTableHasTooManyParts() {
        cluster.everywhere("ALTER TABLE " + table + "_local MODIFY SETTING parts_to_throw_insert = 3");
        cluster.everywhere("SYSTEM STOP MERGES " + table + "_local");
        loader.id("").load(ROWS);
        loader.load(ROWS);
        assertThatThrownBy(() -> loader.load(ROWS))
                .hasMessageContaining("too many parts")
                .hasMessageContaining("nothing was loaded");
        CompletableFuture<LoadRun.Report> waiting =
                Parallel.start(() -> loader.patience(Duration.ofMinutes(1)).load(ROWS));
        cluster.everywhere("SYSTEM START MERGES " + table + "_local");
        cluster.everywhere("OPTIMIZE TABLE " + table + "_local FINAL");
        Parallel.await(waiting);
        assertThat(rows()).isEqualTo(3000);
    }

    /** Each node goes silent at its first move into the table, which it has or has not carried out. */
    private void cutOff(boolean arrives, Runnable load) {
        for (SandboxNode node : cluster.sandbox().nodes()) {
            AtomicBoolean silent = new AtomicBoolean();
            proxies.get(node.shard() - 1).script(request -> {
                boolean move = request.text().matches(MOVES);
                if (!silent.get() && (!move || arrives)) {
                    Proxy.Reply reply = request.forward(node.url());
                    if (!move) {
                        return reply;
                    }
                }
                silent.set(true);
                throw new IOException("cut off");
            });
        }
        assertThatThrownBy(load::run)
                .isInstanceOf(CommitPendingException.class)
                .hasMessageContaining("loads resume day");
        heal();
    }

    private static void heal() {
        cluster.sandbox()
                .nodes()
                .forEach(node -> proxies.get(node.shard() - 1).script(request -> request.forward(node.url())));
    }

    private static void restartReceivers() {
        receivers.start(node -> proxies.get(node.shard() - 1).url(), Limits.DEFAULT);
    }

    private void age(String id) {
        cluster.everywhere("ALTER TABLE sluice.loads UPDATE time = time - 4000 WHERE id = '" + id
                + "' SETTINGS mutations_sync = 1");
    }

    private long rows() {
        return Long.parseLong(cluster.entry().value("SELECT count() FROM " + table));
    }
}
