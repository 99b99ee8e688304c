package io.sluice.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.fixture.Effort;
import io.sluice.core.sql.TableName;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The protocol and the encodings, against the stand-in. */
class DorisLoadIT {
    private static final String DAYS = """
            PARTITION BY RANGE(`day`)
            (PARTITION p1 VALUES [('0000-01-01'), ('2026-03-02')),
            PARTITION p2 VALUES [('2026-03-02'), ('2026-03-03')),
            PARTITION p3 VALUES [('2026-03-03'), ('2026-03-04')))""";
    private static final String OVERWRITE = "mode=overwrite-partitions";

    private final DorisLoads loads = new DorisLoads();
    private final HeldTables tables = loads.tables;
    private final TableName days = tables.create("days", DAYS, "day|date|No", "id|bigint|No");

    @AfterEach
    void stop() {
        loads.close();
    }

    @Test
    void everyTypeArrivesAsArrow() {
        TableName table = tables.create(
                "types",
                "",
                "b|boolean|Yes",
                "t|tinyint|Yes",
                "l|largeint|Yes",
                "f|float|Yes",
                "m|decimal(9,2)|Yes",
                "w|DECIMALV3(50, 3)|Yes",
                "d|date|Yes",
                "ts|datetime(3)|Yes",
                "名`|text|Yes",
                "a|array<array<boolean>>|Yes",
                "p|map<text,decimal(20,1)>|Yes",
                "s|struct<x:int,y:array<double>>|Yes");
        String nothing = "NULL|".repeat(11) + "NULL";
        loads.load(
                table,
                List.of(List.of(
                        "true|-128|-170141183460469231731687303715884105728|1.5|-0.05|-12345678901234567890123456789012345678901.234|9999-12-31|2026-07-01T10:00:00.123Z|é\n|[[true,null],null,[]]|{\"k\":-1.5,\"n\":null}|{\"x\":1,\"y\":[2.5]}",
                        nothing,
                        "false|0|0|0|0|0|0001-01-01|2026-03-29 02:30:00||[]|{}|{\"x\":null,\"y\":null}")));
        assertThat(tables.rows(table))
                .containsExactly(
                        "false|0|0|0.0|0.00|0.000|0001-01-01|2026-03-29 02:30:00||[]|[]|{}",
                        nothing.toLowerCase(Locale.ROOT),
                        "true|-128|-170141183460469231731687303715884105728|1.5|-0.05|-12345678901234567890123456789012345678901.234|9999-12-31|2026-07-01 12:00:00.123|é\n|[[true,null],null,[]]|[{\"key\":\"k\",\"value\":-1.5},{\"key\":\"n\"}]|{\"x\":1,\"y\":[2.5]}");
        assertThat(tables.requests.getFirst())
                .containsEntry("strict_mode", "true")
                .containsEntry("format", "arrow")
                .containsEntry("group_commit", "off_mode");
    }

    @Test
    void bothEncodingsGiveTheSameRandomRows() {
        Random random = new Random(1);
        List<String> rows = IntStream.range(0, 10_000)
                .mapToObj(_ -> Stream.of(
                                random.nextLong(),
                                BigDecimal.valueOf(random.nextLong(), 4),
                                "x".repeat(random.nextInt(300)),
                                "2026-10-25 02:%02d:00".formatted(random.nextInt(60)),
                                random.nextDouble())
                        .map(value -> random.nextInt(5) == 0 ? "NULL" : value.toString())
                        .collect(joining("|")))
                .toList();
        for (String encoding : List.of("arrow", "json")) {
            TableName table = tables.create(
                    encoding,
                    "",
                    "n|bigint|Yes",
                    "m|decimal(30,4)|Yes",
                    "s|text|Yes",
                    "t|datetime|Yes",
                    "f|double|Yes");
            loads.load(table, List.of(rows), "encoding=" + encoding);
            assertThat(tables.rows(table))
                    .isEqualTo(rows.stream()
                            .map(row -> row.replace("NULL", "null"))
                            .sorted()
                            .toList());
        }
    }

    @Test
    void whatArrowCannotCarryGoesAsJson() {
        TableName early = tables.create("early", "", "ts|datetime(3)|No");
        assertThat(loads.load(early, List.of(List.of("2026-01-01 00:00:00", "1969-12-31 23:59:59.5")))
                        .encoding()
                        .label())
                .isEqualTo("json");
        assertThat(tables.rows(early)).containsExactly("1969-12-31 23:59:59.500", "2026-01-01 00:00:00.000");

        TableName counts = tables.create("counts", "", "tags|array<text>|Yes", "uv|hll|No");
        assertThatThrownBy(() -> loads.load(counts, List.of())).hasMessageContaining("--derive 'uv=hll_hash(user_id)'");
        loads.load(counts, List.of(List.of("[\"a\"]|u1")), "derive=UV=hll_hash(concat(who, ','))");
        assertThat(tables.requests.getLast())
                .containsEntry("columns", "`tags`, `who`, `uv`=hll_hash(concat(who, ','))");
        assertThatThrownBy(() -> loads.load(counts, List.of(List.of("[\"a\\\"\"]|u1")), "derive=uv=hll_hash(who)"))
                .hasMessageContainingAll("would alter", "nothing was loaded");
        assertThat(tables.rows(counts)).containsExactly("[\"a\"]|u1");
    }

    @Test
    void omittedColumnsGetTheirDefaultsAndARerunTheSame() {
        TableName table = tables.create(
                "defaults",
                "",
                "id|int|No",
                "n|int|No|7",
                "serial|bigint|No|-|AUTO_INCREMENT",
                "at|datetime(6)|No|CURRENT_TIMESTAMP(6)",
                "twice|int|Yes|-|STORED GENERATED");
        loads.load(table, List.of(List.of("1")), "load-id=a");
        assertThat(loads.load(table, List.of(List.of("1")), "load-id=a").repeated())
                .isTrue();
        assertThat(tables.rows(table)).singleElement().asString().matches("1\\|7\\|null\\|2\\d{3}-[^|]*");
        assertThatThrownBy(() -> loads.load(table, List.of(List.of("-"))))
                .hasMessageContaining("no value for the column id");
    }

    @Test
    void aRejectedRowIsShownAndNothingStays() {
        TableName table = tables.create("short", "", "s|varchar(8)|No");
        assertThatThrownBy(() -> loads.load(table, List.of(List.of("fits"), List.of("does not fit"))))
                .hasMessageContainingAll("column_name[s], the length of input is too long", "nothing was loaded");
        assertThat(tables.rows(table)).isEmpty();
        assertThat(loads.waiting()).isZero();
    }

    @Test
    void thePasswordFollowsNoRedirectToAStranger() throws IOException {
        try (ServerSocket stranger = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            loads.doris.detour(stranger.getLocalPort());
            assertThatThrownBy(() -> loads.load(days, List.of(List.of("2026-03-01|1"))))
                    .hasMessageContaining("not one of its backends")
                    .hasMessageNotContaining(loads.doris.doris().account().password());
            stranger.setSoTimeout(1);
            assertThatThrownBy(stranger::accept).isInstanceOf(SocketTimeoutException.class);
        }
    }

    @Test
    void aRerunAddsNothingAfterDorisHasForgottenTheLabels() {
        loads.load(days, List.of(List.of("2026-03-01|1"), List.of(), List.of("2026-03-02|2")), "load-id=a");
        loads.doris.transactions.forget();
        assertThat(loads.load(days, List.of(List.of("2026-03-02|2", "2026-03-01|1")), "load-id=a")
                        .repeated())
                .isTrue();
        assertThatThrownBy(() -> loads.load(days, List.of(List.of("2026-03-02|1", "2026-03-01|2")), "load-id=a"))
                .hasMessageContaining("other input");
        assertThat(tables.rows(days)).hasSize(2);
    }

    @Test
    void aTransactionThatExpiresBeforeTheDecisionLoadsNothing() {
        AtomicInteger answered = new AtomicInteger();
        loads.gate = (call, done) -> {
            if (call.startsWith("load") && done && answered.incrementAndGet() == 1) {
                loads.doris.transactions.expire();
            }
            return true;
        };
        assertThatThrownBy(() -> loads.load(days, List.of(List.of("2026-03-01|1"), List.of("2026-03-01|2"))))
                .hasMessageContainingAll("precommit_timeout", "nothing was loaded");
        assertThat(tables.rows(days)).isEmpty();
    }

    @Test
    void aHalfCommittedLoadIsFinishedOnlyWithWhatIsKnown() {
        List<List<String>> tasks = List.of(List.of("2026-03-01|1"), List.of("2026-03-01|2"));
        AtomicInteger commits = new AtomicInteger();
        loads.gate = (call, done) -> !call.equals("commit") || (!done && commits.incrementAndGet() == 1);
        assertThatThrownBy(() -> loads.load(days, tasks, "load-id=a", "max-wait=2s"))
                .hasMessageContaining("load again with the id a");
        loads.gate = (_, _) -> true;
        loads.doris.transactions.expire();
        assertThatThrownBy(() -> loads.load(days, tasks.reversed(), "load-id=a"))
                .hasMessageContaining("split among the tasks as it was");
        assertThat(tables.rows(days)).hasSize(1);

        loads.gate = (call, _) -> !call.equals("commit")
                || loads.waiting() > 0
                || tables.rows(days).size() < 2;
        assertThatThrownBy(() -> loads.load(days, tasks, "load-id=a", "max-wait=2s"))
                .hasMessageContaining("not all committed");
        loads.gate = (_, _) -> true;
        loads.doris.transactions.forget();
        assertThatThrownBy(() -> loads.load(days, tasks, "load-id=a")).hasMessageContaining("--forgotten committed");
        loads.load(days, tasks, "load-id=a", "forgotten=committed");
        assertThat(tables.rows(days)).containsExactly("2026-03-01|1", "2026-03-01|2");
    }

    @Test
    void anOverwriteReplacesOnlyThePartitionsThatItHasRowsFor() {
        loads.load(days, List.of(List.of("2026-03-01|1", "2026-03-02|2", "2026-03-03|3")));
        loads.load(days, List.of(List.of("2020-01-01|4"), List.of("2026-03-03|5")), OVERWRITE);
        loads.load(days, List.of(List.of()), OVERWRITE);
        assertThatThrownBy(() -> loads.load(days, List.of(List.of("2026-03-02|6", "2026-03-04|6")), OVERWRITE))
                .hasMessageContaining("no partition for a row with day = ('2026-03-04')");
        assertThat(tables.rows(days)).containsExactly("2020-01-01|4", "2026-03-02|2", "2026-03-03|5");
        assertThat(tables.temporary(days)).isZero();
        assertThatThrownBy(() -> loads.load(tables.create("whole", "", "n|int|No"), List.of(), OVERWRITE))
                .hasMessageContaining("has no partitions");
    }

    @Test
    void anOverwriteAddsThePartitionsThatAnAutomaticTableLacks() {
        TableName months =
                tables.create("months", "AUTO PARTITION BY RANGE (date_trunc(`ts`, 'month'))\n()", "ts|datetime(3)|No");
        loads.load(months, List.of(List.of("2026-02-28 23:59:59.999", "2026-03-01 00:00:00")), OVERWRITE);
        assertThat(tables.rows(months)).hasSize(2);
        assertThat(tables.statements)
                .contains(
                        "ALTER TABLE `db`.`months` ADD PARTITION IF NOT EXISTS `p20260201000000` VALUES [('2026-02-01 00:00:00'), ('2026-03-01 00:00:00'))");

        TableName cities = tables.create(
                "cities",
                "AUTO PARTITION BY LIST (`city`)\n(PARTITION north VALUES IN (\"Oslo\",\"Umeå\"))",
                "city|varchar(20)|No");
        loads.load(cities, List.of(List.of("Oslo")));
        loads.load(cities, List.of(List.of("Umeå", "L'Aquila")), OVERWRITE);
        assertThat(tables.rows(cities)).containsExactly("L'Aquila", "Umeå");
    }

    /** A killed driver is one whose every further call is lost. Two of them race in each third load. */
    @Test
    void seededFaultsLoseAndDoubleNoRow() {
        Map<String, Integer> faults = new ConcurrentHashMap<>();
        int seeds = Effort.seeds(8, 200);
        Parallel.forEach(IntStream.range(0, 4).boxed().toList(), lane -> {
            for (int seed = lane; seed < seeds; seed += 4) {
                try (DorisLoads own = new DorisLoads()) {
                    loadUnderFaults(own, seed, faults);
                }
            }
        });
        System.out.println("Faults: " + new TreeMap<>(faults));
        assertThat(faults).containsKey("dropped");
    }

    private static void loadUnderFaults(DorisLoads loads, int seed, Map<String, Integer> faults) {
        TableName table = loads.tables.create("days", DAYS, "day|date|No", "id|bigint|No");
        List<String> old = List.of("2026-03-01|-1", "2026-03-03|-3");
        loads.load(table, List.of(old));
        List<List<String>> tasks = IntStream.range(0, 3)
                .mapToObj(task -> IntStream.range(0, 5)
                        .mapToObj(row -> "2026-03-0" + (1 + row % 2) + "|" + (10 * task + row))
                        .toList())
                .toList();
        boolean overwrites = seed % 2 == 0;
        List<String> expected = Stream.concat(
                        old.stream().skip(overwrites ? 1 : 0), tasks.stream().flatMap(List::stream))
                .sorted()
                .toList();
        Random random = new Random(seed);
        Runnable run = () -> {
            try {
                loads.load(table, tasks, "load-id=a", "max-wait=1s", overwrites ? OVERWRITE : "mode=append");
                assertThat(loads.tables.rows(table)).as("seed %d", seed).isEqualTo(expected);
            } catch (SluiceException e) {
                assertThat(loads.tables.rows(table)).as("seed %d", seed).doesNotHaveDuplicates();
            }
        };
        for (int attempt = 0; attempt < 3; attempt++) {
            AtomicInteger life = new AtomicInteger(10 + random.nextInt(overwrites ? 90 : 60));
            loads.gate = (_, _) -> {
                int dice = random.nextInt(200);
                String fault =
                        life.decrementAndGet() == 0 ? "killed" : dice < 8 ? "dropped" : dice == 8 ? "stalled" : "none";
                faults.merge(fault, 1, Integer::sum);
                Parallel.sleep(Duration.ofMillis(fault.equals("stalled") ? 1200 : 0));
                return life.get() > 0 && !fault.equals("dropped");
            };
            Parallel.forEach(seed % 3 == 0 ? List.of(1, 2) : List.of(1), _ -> run.run());
            if (random.nextBoolean()) {
                loads.doris.transactions.expire();
            }
        }
        loads.gate = (_, _) -> true;
        loads.load(table, tasks, "load-id=a", overwrites ? OVERWRITE : "mode=append");
        assertThat(loads.tables.rows(table)).as("seed %d", seed).isEqualTo(expected);
    }
}
