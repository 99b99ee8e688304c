package io.sluice.rebalance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouseException;
import io.sluice.core.client.Credentials;
import io.sluice.core.commit.Outcome;
import io.sluice.core.fixture.Effort;
import io.sluice.core.fixture.Loader;
import io.sluice.core.fixture.Proxy;
import io.sluice.core.move.Move;
import io.sluice.core.move.MoveClient;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.protocol.Mode;
import io.sluice.core.protocol.Names;
import io.sluice.core.sql.TableName;
import io.sluice.core.topology.Discovery;
import io.sluice.rebalance.plan.Plan;
import io.sluice.rebalance.run.Overrides;
import io.sluice.rebalance.run.Pace;
import io.sluice.rebalance.run.Rebalancer;
import io.sluice.rebalance.run.Runs;
import io.sluice.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Moves that meet merges, mutations, other changes and failures at their worst moments. */
class InterferenceTest {
    private static final String ATTACH = "`t_local` ATTACH PART";
    private static final String DETACH = "`t_local` DETACH PART";
    private static final Overrides FORCE = new Overrides(true, Doubt.UNKNOWN);
    private static Stage stage;

    @BeforeAll
    static void start() {
        stage = new Stage();
    }

    @AfterAll
    static void stop() throws Exception {
        stage.close();
    }

    static Stream<String> steps() {
        return Stage.cases(1, List.of("/detach", "/offer", "/send", "/check", "/join"));
    }

    @ParameterizedTest
    @MethodSource("steps")
    void aPartThatMergesOrMutatesIsPlannedAnew(String step) {
        for (String change : List.of(
                "OPTIMIZE TABLE %s_local FINAL",
                "ALTER TABLE %s_local DELETE WHERE id %% 3 = 0 SETTINGS mutations_sync = 1")) {
            TableName table = stage.create(Stage.EVENTS + Stage.UNMERGED, "rand()");
            IntStream.range(0, 2).forEach(i -> stage.insert(table, 1, i * 2000, 2000, 4));
            stage.calls = Stage.before(step, () -> stage.node(1).execute(change.formatted(table)));
            stage.rebalance(table);
            assertThat(stage.content("(SELECT id, user, 0, v, s FROM " + table + ")"))
                    .isEqualTo(expected(change.contains("DELETE") ? "id % 3 != 0" : "1"));
            assertThat(stage.counts(table)).allMatch(count -> count > 600);
            stage.assertClean(table);
        }
    }

    @Test
    void aSourceWhoseMergesKeepOvertakingHoldsThemAndStartsThemAgain() {
        TableName table = stage.create(Stage.EVENTS, "user");
        stage.insert(table, 1, 0, 4000, 1);
        AtomicInteger refused = new AtomicInteger();
        stage.calls = (shard, request, pass) -> {
            if (request.text().contains("/detach")) {
                try {
                    stage.insert(table, 1, 997 * 8, 1, 1);
                    stage.node(1).execute("OPTIMIZE TABLE " + table + "_local FINAL");
                } catch (ClickHouseException held) {
                    refused.incrementAndGet();
                }
            }
            return pass.get();
        };
        stage.rebalance(table);
        assertThat(refused).hasPositiveValue();
        assertThat(stage.content(table + " WHERE id < 4000")).isEqualTo(expected("1"));
        stage.node(1).execute("OPTIMIZE TABLE " + table + "_local FINAL");
        stage.assertClean(table);
    }

    static Stream<Arguments> moments() {
        return Stage.cases(
                3,
                List.of(
                        Arguments.of("user", "/attach"),
                        Arguments.of("rand()", ATTACH),
                        Arguments.of("rand()", "/detach"),
                        Arguments.of("rand()", "/attach"),
                        Arguments.of("user", DETACH),
                        Arguments.of("user", ATTACH)));
    }

    @ParameterizedTest
    @MethodSource("moments")
    void aMutationOnEveryShardReachesEachRowOnce(String key, String moment) {
        TableName table = create(key);
        Stage.Hook hook = Stage.before(moment, () -> {
            stage.mutate(table, "UPDATE v = v + 1 WHERE s != '\\xFF'");
            stage.cluster.everywhere("DELETE FROM " + table + "_local WHERE id % 3 = 0");
        });
        stage.calls = hook;
        stage.statements = hook;
        stage.rebalancer().apply(stage.plan(table), new Pace(0, 1, 600));
        assertThat(stage.content("(SELECT id, user, day, v - 1, s FROM " + table + ")"))
                .isEqualTo(expected("id % 3 != 0"));
        stage.assertClean(table);
    }

    @ParameterizedTest
    @CsvSource({"DELETE WHERE id % 3 = 0, 4", "UPDATE v = v + 1 WHERE 1, 4", "UPDATE v = v + 1 WHERE 1, 1"})
    void aMutationThatHasReachedOnlyOneShardIsWaitedFor(String command, int first) {
        TableName table = stage.skewed();
        Consumer<Integer> mutate = shard ->
                stage.node(shard).with("mutations_sync", 1).execute("ALTER TABLE " + table + "_local " + command);
        List<Integer> early = first == 1 ? List.of(1) : List.of(2, 3, 4);
        early.forEach(mutate);
        AtomicInteger checks = new AtomicInteger();
        stage.calls = (_, request, pass) -> {
            if (request.text().contains("/check") && checks.incrementAndGet() == 12) {
                assertThat(stage.counts(table).getFirst()).isEqualTo(4000);
                Stream.of(1, 2, 3, 4).filter(shard -> !early.contains(shard)).forEach(mutate);
            }
            return pass.get();
        };
        stage.rebalance(table);
        assertThat(checks).hasValueGreaterThan(12);
        boolean deletes = command.startsWith("DELETE");
        assertThat(stage.content("(SELECT id, user, day, v - " + (deletes ? 0 : 1) + ", s FROM " + table + ")"))
                .isEqualTo(expected(deletes ? "id % 3 != 0" : "1"));
    }

    @Test
    void aDeleteOnOneShardThatFindsNoneOfTheRowsHoldsNothingUp() {
        TableName table = stage.skewed();
        stage.node(4).execute("ALTER TABLE " + table + "_local DELETE WHERE id = 123456");
        stage.rebalance(table);
        assertThat(stage.counts(table)).containsOnly(1000L);
    }

    static Stream<Arguments> cuts() {
        return Stream.of("offer", "piece", "check", "detach", "attach", "finish")
                .flatMap(step -> Stream.of(false, true)
                        .flatMap(after -> Stream.of(false, true)
                                .filter(rollsBack ->
                                        Effort.FULL || (step.equals("attach") || (step.equals("detach") && after)))
                                .map(rollsBack -> Arguments.of(step, after, rollsBack))));
    }

    @ParameterizedTest
    @MethodSource("cuts")
    void aRunCutOffAtAnyStepLosesDoublesAndUndeletesNothing(String step, boolean after, boolean rollsBack) {
        for (String key : Stage.cases(1, after == rollsBack ? List.of("user", "rand()") : List.of("rand()", "user"))
                .toList()) {
            TableName table = create(key);
            stage.calls = Stage.dieAt(step, after);
            stage.failToRebalance(table, "cut off");
            assertThat(stage.status(table).state()).isEqualTo(Runs.State.CUT_OFF);
            stage.mutate(table, "DELETE WHERE id % 3 = 0");

            if (rollsBack) {
                stage.rollback(table);
                assertThat(stage.counts(table).getFirst() == 2666)
                        .isEqualTo(!step.equals("finish") && !(step.equals("attach") && after));
            } else {
                stage.resume(table, Overrides.NONE);
                assertThat(stage.counts(table)).allMatch(count -> count > 600);
            }
            assertThat(stage.content(table)).isEqualTo(expected("id % 3 != 0"));
            stage.assertClean(table);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {DETACH, ATTACH})
    void aStatementWhoseReplyIsLostTakesEffectOnce(String statement) {
        TableName table = create("user");
        AtomicInteger seen = new AtomicInteger();
        stage.statements = (_, request, pass) -> {
            Proxy.Reply reply = pass.get();
            if (request.text().contains(statement) && seen.incrementAndGet() % 2 == 1) {
                throw new IOException("lost");
            }
            return reply;
        };
        stage.rebalance(table);
        assertThat(stage.content(table)).isEqualTo(expected("1"));
        stage.assertClean(table);
    }

    @Test
    void aNodeThatDiedWithinItsDetachKeepsThePartThoughItHasMerged() {
        TableName table = stage.skewed();
        stage.statements = (shard, request, pass) -> {
            if (!request.text().contains(DETACH)) {
                return pass.get();
            }
            String name = request.text().replaceAll("(?s).*DETACH PART '(\\w+)'.*", "$1");
            Path part = Path.of(stage.node(1)
                    .value("SELECT path FROM system.parts WHERE database = '%s' AND name = '%s'"
                            .formatted(table.database(), name)));
            Files.createDirectory(part.resolveSibling("detached").resolve(name));
            stage.calls = (_, _, _) -> new Proxy.Reply(503, "cut off");
            throw new IOException("died");
        };
        stage.failToRebalance(table, "no answer");
        stage.cluster.restart();
        stage.node(1).execute("OPTIMIZE TABLE " + table + "_local FINAL");
        stage.rollback(table);
        assertThat(stage.content(table)).isEqualTo(expected("1"));
        stage.assertClean(table);
    }

    @ParameterizedTest
    @CsvSource({"DROP PARTITION 0, 'dropped, emptied or replaced'", "RENAME COLUMN s TO renamed, was altered"})
    void anotherChangeWhileRowsAreInTransitHaltsWithThemSafe(String command, String message) {
        TableName table = stage.skewed();
        stage.calls = Stage.dieAt("attach", false);
        stage.failToRebalance(table, "Rows may be in transit");
        stage.mutate(table, command);

        assertThatThrownBy(() -> stage.resume(table, Overrides.NONE))
                .hasMessageContaining(message)
                .hasMessageContaining("They are safe in");
        assertThatThrownBy(() -> stage.rollback(table)).hasMessageContaining(message);
        if (command.startsWith("RENAME")) {
            stage.mutate(table, "RENAME COLUMN renamed TO s");
            stage.rollback(table);
            assertThat(stage.content(table)).isEqualTo(expected("1"));
        } else {
            assertThat(stage.counts(table)).containsOnly(0L);
            stage.rebalancer().rollback(Optional.of(table), FORCE);
            assertThat(stage.counts(table)).containsExactly(1000L, 0L, 0L, 0L);
        }
        stage.assertClean(table);
    }

    @Test
    void aPartitionDroppedWithinACutOverIsReported() {
        TableName table = stage.skewed();
        stage.calls = Stage.before("/attach", () -> stage.mutate(table, "DROP PARTITION 0"));
        stage.failToRebalance(table, "may have escaped");
        assertThat(stage.status(table).warnings()).hasSize(1);
        stage.rollback(table);
    }

    @Test
    void aNewerRowForAMovingKeyIsNeverBeatenByTheOlder() {
        for (String moment : List.of("/attach", ATTACH)) {
            TableName table = stage.create(
                    "(user UInt32, s String) ENGINE = ReplacingMergeTree ORDER BY user" + Stage.UNMERGED, "user");
            stage.node(1).execute("INSERT INTO " + table + "_local VALUES (3, 'old')");
            Stage.Hook hook =
                    Stage.before(moment, () -> stage.node(1).execute("INSERT INTO " + table + " VALUES (3, 'new')"));
            stage.calls = hook;
            stage.statements = hook;
            stage.failToRebalance(table, "newer rows for the same keys");
            assertThat(stage.node(4).values("SELECT s FROM " + table + "_local FINAL"))
                    .containsExactly("new");
            stage.rollback(table);
            assertThat(stage.counts(table)).containsExactly(1L, 0L, 0L, 1L);
            stage.assertClean(table);
        }
    }

    @Test
    void loadsGoOnAndAnOverwriteNeverMissesAPartInTransit() {
        TableName table = stage.skewed();
        String rows = "SELECT number AS id, 0 AS day FROM numbers(%d)";
        Loader overwrite =
                new Loader(stage.cluster.entry(), table).mode(Mode.OVERWRITE).patience(Duration.ofSeconds(30));
        stage.calls = Stage.dieAt("attach", false);
        stage.failToRebalance(table, "Rows may be in transit");
        assertThatThrownBy(() -> overwrite.load(rows.formatted(7)))
                .hasMessageContaining("was cut off")
                .hasMessageContaining("nothing was loaded");
        new Loader(stage.cluster.entry(), table).load(rows.formatted(5));

        Loader.Uploaded uploaded = overwrite.upload(rows.formatted(7));
        AtomicReference<CompletableFuture<Outcome>> commit = new AtomicReference<>();
        stage.calls = Stage.before("/attach", () -> {
            commit.set(Parallel.start(uploaded::commit));
            while (stage.node(1)
                    .value("SELECT count() FROM sluice.loads WHERE event = 'COMMITTING' AND run = '"
                            + uploaded.plan().load().run() + "'")
                    .equals("0")) {
                Parallel.sleep(Duration.ofMillis(20));
            }
            assertThat(commit.get()).isNotDone();
        });
        stage.resume(table, Overrides.NONE);
        Parallel.await(commit.get());
        assertThat(stage.node(1).value("SELECT count() FROM " + table)).isEqualTo("7");
        stage.assertClean(table);
    }

    @Test
    void aDamagedPartIsNotMoved() throws IOException {
        TableName table = stage.skewed();
        for (String part :
                stage.node(1).values("SELECT path FROM system.parts WHERE database = '" + table.database() + "'")) {
            byte[] bytes = Files.readAllBytes(Path.of(part, "data.bin"));
            bytes[bytes.length / 2] ^= 1;
            Files.write(Path.of(part, "data.bin"), bytes);
        }
        stage.failToRebalance(table, "data.bin does not match its hash");
        assertThat(stage.status(table).state()).isEqualTo(Runs.State.STOPPED);
        assertThat(stage.counts(table)).containsExactly(4000L, 0L, 0L, 0L);
        stage.rollback(table);
        stage.assertClean(table);
    }

    @Test
    void aTableHasOneRunWhichCanBeWatchedAndStopped() {
        TableName table = stage.skewed();
        Plan plan = stage.plan(table);
        CompletableFuture<Boolean> sending = new CompletableFuture<>();
        stage.calls = Stage.before("/send", () -> sending.complete(true));
        Rebalancer slow = stage.rebalancer();
        CompletableFuture<Rebalancer.Result> run = Parallel.start(() -> slow.apply(plan, new Pace(1000, 2, 600)));
        sending.join();

        assertThat(stage.status(table).state()).isEqualTo(Runs.State.RUNNING);
        assertThatThrownBy(() -> stage.rebalancer().apply(plan, Pace.DEFAULT)).hasMessageContaining("is running");
        assertThatThrownBy(() -> stage.resume(table, Overrides.NONE)).hasMessageContaining("is running");
        slow.stop();
        assertThatThrownBy(() -> Parallel.await(run))
                .isInstanceOf(Rebalancer.Stopped.class)
                .hasMessageContaining("No rows are in transit");
        assertThat(stage.cluster.leftovers(table.database())).isEmpty();
        assertThatThrownBy(() -> stage.rebalancer().apply(plan, Pace.DEFAULT)).hasMessageContaining("is unfinished");

        stage.rebalancer().resume(Optional.of(table), _ -> Pace.DEFAULT, Overrides.NONE);
        assertThat(stage.counts(table)).containsOnly(1000L);
        MoveClient late = new MoveClient(
                Discovery.single(stage.node(1)),
                stage.status(table).run(),
                1,
                stage.cluster.entry().account());
        assertThatThrownBy(() -> late.check(Names.newToken())).hasMessageContaining("taken over");
    }

    @Test
    void aReaderCannotHaveAServiceHandOutParts() {
        TableName table = stage.skewed();
        MoveClient reader = new MoveClient(
                Discovery.single(stage.node(1)),
                Names.newToken(),
                1,
                new Credentials(Sandbox.READER, stage.cluster.sandbox().password()));
        assertThatThrownBy(() -> reader.join(List.of(table))).hasMessageContaining("lacks the grant");
        Move move = new Move(
                Names.newToken(),
                new TableName(table.database(), "t_local"),
                "",
                "0",
                List.of(),
                0,
                1,
                "",
                true,
                false,
                "sluice");
        assertThatThrownBy(() -> reader.offer(move)).hasMessageContaining("lacks the grant");
    }

    /** With the same rows as {@link Stage#skewed}. */
    private static TableName create(String key) {
        if (key.equals("rand()")) {
            return stage.skewed();
        }
        TableName table = stage.create(Stage.EVENTS, key);
        stage.insert(table, 1, 0, 4000, 1);
        return table;
    }

    private static String expected(String condition) {
        return stage.content(
                "(SELECT * FROM (SELECT number AS id, number % 997, 0, 0 AS v, hex(sipHash64(number)) FROM numbers(4000)) WHERE "
                        + condition + ")");
    }
}
