package io.sluice.cli.workload;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Times questions as an HTTP client sees them, each once by the engine and once by Sluice, and compares the answers. */
public record QueryRace(Workload events) {
    private static final Duration MAX_WARM_UP = Duration.ofSeconds(3);

    /** Median times, and the answer of the first round. */
    public record Result(String name, double engineMillis, double sluiceMillis, List<List<String>> answer) {}

    /** Lets the sidecar's JVM compile its code, on rounds that no timed query has. Slow queries need fewer. */
    public void warmUp(int queries, IntFunction<Question> questions) {
        long end = System.nanoTime() + MAX_WARM_UP.toNanos();
        for (int round = 0; round < queries && System.nanoTime() < end; round++) {
            var _ = askSluice(questions.apply(1000 + round));
        }
    }

    public Result run(String name, int rounds, IntFunction<Question> questions) {
        return run(name, rounds, 1, questions);
    }

    /** A round lasts until all clients have the answers to a question each. */
    Result run(String name, int rounds, int clients, IntFunction<Question> questions) {
        List<Result> results = IntStream.range(0, rounds)
                .mapToObj(round -> runOnce(
                        name,
                        IntStream.range(round * clients, (round + 1) * clients)
                                .mapToObj(questions)
                                .toList()))
                .toList();
        return new Result(
                name,
                Medians.of(results, Result::engineMillis),
                Medians.of(results, Result::sluiceMillis),
                results.get(0).answer());
    }

    private Result runOnce(String name, List<Question> questions) {
        long start = System.nanoTime();
        List<List<List<String>>> engine = Parallel.map(questions, this::askEngine);
        long between = System.nanoTime();
        List<List<List<String>>> sluice = Parallel.map(questions, this::askSluice);
        long end = System.nanoTime();
        for (int i = 0; i < questions.size(); i++) {
            UnaryOperator<List<List<String>>> asView = questions.get(i).asView();
            List<List<String>> expected = asView == null ? sluice.get(i) : asView.apply(engine.get(i));
            if (expected.size() != sluice.get(i).size() || !Set.copyOf(expected).equals(Set.copyOf(sluice.get(i)))) {
                throw new SluiceException(
                        "the answers differ for " + questions.get(i).viewSql() + ": " + expected + " from the engine, "
                                + sluice.get(i) + " from Sluice");
            }
        }
        return new Result(name, (between - start) / 1e6, (end - between) / 1e6, sluice.get(0));
    }

    /** With this setting each shard finishes its own users, as Sluice's do. */
    private List<List<String>> askEngine(Question question) {
        boolean fine = events.shape().variation.hasMilliseconds();
        String sql = question.engineSql()
                .replace(Question.TIME, fine ? "toUInt64(toUnixTimestamp64Milli(ts))" : "toUInt32(ts)")
                .replace(Question.TICKS, fine ? "000" : "");
        return ask(events.entry().with("optimize_skip_unused_shards", 1), sql, events.fastestTable());
    }

    private List<List<String>> askSluice(Question question) {
        return ask(events.entry(), question.viewSql(), events.table());
    }

    private static List<List<String>> ask(ClickHouse node, String sql, TableName table) {
        return node.query(sql.replace(Question.TABLE, table.toString())).stream()
                .map(ResultRow::cells)
                .toList();
    }
}
