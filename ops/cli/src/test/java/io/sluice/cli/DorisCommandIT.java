package io.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.cli.standin.StandIn;
import io.sluice.cli.standin.Tables;
import io.sluice.command.ConnectionOptions;
import io.sluice.core.Json;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.doris.Frontend;
import io.sluice.doris.routine.Batching;
import io.sluice.doris.routine.RoutineLoads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** `sluice doris` against the stand-in, with one scripted job. */
class DorisCommandIT {
    @TempDir
    Path directory;

    private volatile String state = "RUNNING";
    private volatile String refused = "never";
    private volatile StandIn.Gate gate = (_, _) -> true;
    private final AtomicInteger looks = new AtomicInteger();
    private final HeldTables tables = new HeldTables() {
        @Override
        public synchronized Result run(String sql) {
            if (!sql.contains("ROUTINE LOAD") && !sql.startsWith("USE")) {
                return super.run(sql);
            }
            statements.add(sql);
            if (sql.startsWith(refused)) {
                throw new SluiceException("refused: " + sql);
            }
            state = sql.startsWith("PAUSE") ? "PAUSED" : sql.startsWith("RESUME") ? "RUNNING" : state;
            return sql.startsWith("SHOW") ? job(looks.incrementAndGet()) : Result.DONE;
        }
    };
    private final StandIn doris = new StandIn(tables, (call, done) -> gate.passes(call, done));

    @AfterEach
    void stop() {
        DorisLoads.keep(tables.statements);
        doris.close();
    }

    @Test
    void aJobIsCreatedStrictAndKeepsItsSecret() throws IOException {
        tables.create("events", "", "id|bigint|No", "uv|bitmap|No");
        Path config = Files.writeString(
                directory.resolve("kafka.properties"), "sasl.password=it's hidden\nsasl.mechanism=PLAIN");
        String create =
                "routine-load|create|clicks|--table=db.events|--brokers=k:9092|--topic=t|--derive=uv=to_bitmap(who)|--kafka-config="
                        + config;
        assertThat(sluice(create + "|--start=beginning").failed()).contains("add --keys who");
        assertThat(sluice(create + "|--start=beginning|--keys=who").succeeded())
                .contains(
                        "'max_filter_ratio' = '0'",
                        "'strict_mode' = 'true'",
                        "'max_batch_interval' = '30'",
                        "OFFSET_BEGINNING",
                        "COLUMNS (`id`, `who`, `uv`=to_bitmap(who))")
                .doesNotContain("hidden");
        assertThat(tables.statements.getLast()).contains("'property.sasl.password' = 'it\\'s hidden'");
        assertThat(sluice(create + "|--start=end|--csv=idd,who").failed()).contains("'idd'");
        refused = "CREATE";
        assertThat(sluice(create + "|--start=2026-03-02|--csv=id,_,who").failed())
                .contains("2026-03-02 00:00:00")
                .doesNotContain("hidden");
    }

    @Test
    void aJobThatIsBehindGetsMoreTasks() {
        assertThat(sluice("routine-load|status|--database=db").succeeded())
                .containsPattern("clicks +events +RUNNING +1,000,000.0 +90,000,000");
        assertThat(sluice("routine-load|tune|db.clicks|--window=1s|--apply").succeeded())
                .contains("Applied");
        assertThat(tables.statements)
                .anyMatch(sql -> sql.matches("ALTER ROUTINE LOAD .*'desired_concurrent_number' = '3'.*"));
        assertThat(state).isEqualTo("RUNNING");
    }

    @Test
    void noFailureLeavesAJobPausedAndAPausedOneStaysSo() {
        try (Frontend frontend = new Frontend(doris.doris(), Duration.ofSeconds(20))) {
            Runnable apply = () -> new RoutineLoads(frontend, "db").apply("clicks", Batching.DEFAULT);
            refused = "ALTER";
            assertThatThrownBy(apply::run).hasMessageContaining("refused");
            assertThat(state).isEqualTo("RUNNING");
            refused = "never";
            gate = (call, done) -> !(call.startsWith("PAUSE") && done);
            assertThatThrownBy(apply::run).hasMessageContaining("no answer");
            assertThat(state).isEqualTo("RUNNING");
            Set<String> lost = ConcurrentHashMap.newKeySet();
            gate = (call, _) -> !(call.matches("(ALTER|RESUME).*") && lost.add(call));
            apply.run();
            assertThat(state).isEqualTo("RUNNING");
            state = "PAUSED";
            assertThatThrownBy(apply::run).hasMessageContaining("is left so");
            assertThat(state).isEqualTo("PAUSED");
        }
    }

    @Test
    void aSignalDuringThePauseStillResumes() throws IOException {
        Process tune = Exit.command(
                        ConnectionOptions.environment(doris.doris()),
                        "doris",
                        "routine-load",
                        "tune",
                        "db.clicks",
                        "--window=1s",
                        "--apply")
                .start();
        gate = (call, done) -> {
            if (call.startsWith("PAUSE") && done && tune.toHandle().destroy()) {
                Parallel.sleep(Duration.ofMillis(300));
            }
            return true;
        };
        Exit.of(tune);
        assertThat(tables.statements).anyMatch(sql -> sql.startsWith("PAUSE"));
        assertThat(state).isEqualTo("RUNNING");
    }

    @Test
    void theModelAndTheFunctionsAreStatements() {
        assertThat(sluice(
                                "model|--apply|--table=db.trials|--filter=platform|--filter=app:int|--dimension=city|--sum=clicks|--rate=ctr=clicks/pv|--rate=each=clicks/uv|--uv=bitmap|--replicas=1")
                        .succeeded())
                .contains(
                        "AGGREGATE KEY (`experiment_id`, `ts`, `app`, `variant`, `platform`, `city`)",
                        "HASH (`experiment_id`)",
                        "`by_group` (`experiment_id`, `ts`, `variant`, `clicks`, `pv`, `uv`)",
                        "CAST(sum(`clicks`) AS DOUBLE) / nullif(sum(`pv`), 0) AS `ctr`",
                        "--derive 'uv=to_bitmap_with_check(`user_id`)'");
        assertThat(sluice("model|--table=db.trials|--rate=ctr=clicks/pv").failed())
                .contains("one of [pv, uv]");
        sluice("functions|--apply|--jar=file:///opt/sluice-doris-udf.jar").succeeded();
        assertThat(tables.statements)
                .filteredOn(sql -> sql.startsWith("CREATE GLOBAL AGGREGATE FUNCTION"))
                .hasSize(4);
    }

    private Exit sluice(String arguments) {
        return Exit.sluice(ConnectionOptions.environment(doris.doris()), ("doris|" + arguments).split("\\|"));
    }

    /** Each look finds it a second further. */
    private Tables.Result job(int second) {
        return new Tables.Result(
                List.of("Name", "TableName", "State", "JobProperties", "DataSourceProperties", "Statistic", "Lag"),
                List.of(List.of(
                        "clicks",
                        "events",
                        state,
                        Json.write(Map.of(
                                "max_batch_interval",
                                "1",
                                "max_batch_rows",
                                "20000000",
                                "max_batch_size",
                                "1073741824",
                                "desired_concurrent_number",
                                "2")),
                        "{\"currentKafkaPartitions\":\"0,1,2,3\"}",
                        Json.write(Map.of(
                                "loadedRows",
                                1_000_000L * second,
                                "receivedBytes",
                                100_000_000L * second,
                                "taskExecuteTimeMs",
                                1000 * second,
                                "committedTaskNum",
                                2 * second)),
                        "{\"0\":90000000,\"1\":-1}")));
    }
}
