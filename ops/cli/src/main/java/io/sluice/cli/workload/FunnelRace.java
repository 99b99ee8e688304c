package io.sluice.cli.workload;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ResultRow;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Times funnels as an HTTP client sees them, each once by the engine and once through the view. */
public record FunnelRace(Workload events) {
    /** Median times, and both answers of the first round. */
    public record Result(
            String name, double engineMillis, double sluiceMillis, List<Long> engineUsers, List<Long> sluiceUsers) {}

    /** Lets the sidecar's JVM compile its code, on windows that no timed query has. */
    public void warmUp(int queries) {
        askEngine(FunnelSql.checkout(1));
        for (int i = 0; i < queries; i++) {
            askView(i % 5 == 4 ? FunnelSql.filtered(-i) : FunnelSql.checkout(1_000_000 + i));
        }
    }

    public Result run(String name, int rounds, IntFunction<FunnelSql> funnels) {
        List<Result> results = IntStream.range(0, rounds)
                .mapToObj(round -> runOnce(name, funnels.apply(round)))
                .toList();
        return new Result(
                name,
                Medians.of(results, Result::engineMillis),
                Medians.of(results, Result::sluiceMillis),
                results.get(0).engineUsers(),
                results.get(0).sluiceUsers());
    }

    private Result runOnce(String name, FunnelSql funnel) {
        long start = System.nanoTime();
        List<Long> engine = askEngine(funnel);
        long between = System.nanoTime();
        List<Long> sluice = askView(funnel);
        long end = System.nanoTime();
        if (!engine.equals(sluice)) {
            throw new SluiceException("the answers differ for " + funnel + ": " + engine + " from the engine, " + sluice
                    + " from Sluice");
        }
        return new Result(name, (between - start) / 1e6, (end - between) / 1e6, engine, sluice);
    }

    private List<Long> askEngine(FunnelSql funnel) {
        // With this setting each shard finishes its own users, as Sluice's do.
        List<ResultRow> levels =
                events.entry().with("optimize_skip_unused_shards", 1).query(funnel.engineSql(events.fastestTable()));
        return IntStream.rangeClosed(1, funnel.events().size())
                .mapToObj(step -> levels.stream()
                        .filter(row -> row.number(0) >= step)
                        .mapToLong(row -> row.number(1))
                        .sum())
                .toList();
    }

    private List<Long> askView(FunnelSql funnel) {
        return events.entry().query(funnel.viewSql(events.table())).stream()
                .map(row -> row.number(1))
                .toList();
    }
}
