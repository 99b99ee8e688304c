package io.sluice.offload.gpu;

import io.sluice.analysis.scan.Buckets;
import io.sluice.analysis.scan.Funnel;
import io.sluice.analysis.scan.Measure;
import io.sluice.analysis.scan.Paths;
import io.sluice.analysis.scan.Retention;
import io.sluice.analysis.scan.Scan;
import io.sluice.analysis.scan.Span;
import io.sluice.analysis.scan.Tally;
import io.sluice.analysis.scan.Totals;
import io.sluice.analysis.scan.Trend;
import io.sluice.offload.condition.RowFilter;
import io.sluice.offload.engine.Dimension;
import io.sluice.offload.engine.Plan;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A plan as a kernel takes it.
 *
 * @param arguments the fields that follow the Job struct, given the program's address
 * @param tally adds a cell of the kernel's to those of the analysis
 */
record Job(
        Plan plan,
        String kernel,
        Program program,
        Span span,
        int cells,
        int scratchPerWord,
        LongFunction<long[]> arguments,
        Adder tally) {
    /** With more, copying the cells takes longer than the scan. */
    private static final int MAX_CELLS = 1 << 22;

    interface Adder {
        void add(Tally tally, int cell, long count);
    }

    record Addresses(long program, long cells) {}

    /** Empty if the plan has an option or a condition for which there is no kernel. */
    static Optional<Job> of(Plan plan) {
        List<RowFilter> conditions = Stream.concat(Stream.of(plan.filter()), plan.conditions().stream())
                .toList();
        List<Dimension> keys = plan.keys().dimensions();
        if (!conditions.stream().allMatch(Program::canRun)
                || keys.size() != (plan.analysis() instanceof Paths ? 1 : 0)) {
            return Optional.empty();
        }
        Program program =
                new Program(conditions, keys.stream().map(Dimension::column).toList());
        return switch (plan.analysis()) {
            case Funnel funnel -> funnel(plan, funnel, program);
            case Retention retention -> retention(plan, retention, program);
            case Paths paths -> paths(plan, paths, program);
            case Trend trend -> trend(plan, trend, program);
        };
    }

    List<Integer> columns() {
        return program.columns();
    }

    /** The kernel's argument: the Job struct of job.cuh, and then its own fields. */
    long[] fields(SegmentTable table, long taken, long scratch, Addresses at) {
        long[] job = {
            table.address(),
            table.segments(),
            table.fields(),
            taken,
            scratch,
            scratchPerWord,
            at.program,
            at.cells,
            span.since(),
            span.until()
        };
        return concat(job, arguments.apply(at.program));
    }

    Totals totals(LongBuffer counts) {
        Scan scan = plan.analysis().newScan();
        for (int cell = 0; cell < cells; cell++) {
            if (counts.get(cell) != 0) {
                tally.add(scan.tally(), cell, counts.get(cell));
            }
        }
        return scan.totals(plan.keys()::labels);
    }

    private static Optional<Job> funnel(Plan plan, Funnel funnel, Program program) {
        if (!funnel.options().equals(Funnel.Options.NONE) || !funnel.detail().equals(Funnel.Detail.NONE)) {
            return Optional.empty();
        }
        boolean once = funnel.has(Funnel.Mode.STRICT_ONCE);
        boolean order = funnel.has(Funnel.Mode.STRICT_ORDER);
        boolean deduplication = funnel.has(Funnel.Mode.STRICT_DEDUPLICATION);
        boolean strict = once || order || deduplication;
        long[] arguments = {
            funnel.steps(),
            funnel.windowTicks(),
            flag(order),
            flag(deduplication),
            flag(funnel.has(Funnel.Mode.STRICT_INCREASE)),
            flag(once),
            flag(funnel.has(Funnel.Mode.ALLOW_REENTRY))
        };
        return Optional.of(new Job(
                plan,
                strict ? "strictFunnel" : "funnel",
                program,
                funnel.span(),
                32 * funnel.steps(),
                funnel.steps() * (once ? 48 : strict ? 16 : 8),
                base -> arguments,
                (tally, cell, count) -> tally.at(cell / 32).count += count));
    }

    private static Optional<Job> retention(Plan plan, Retention retention, Program program) {
        long cells = retention.buckets().count() * (retention.periods() + 1L);
        if (cells > MAX_CELLS) {
            return Optional.empty();
        }
        long[] own = {retention.periods(), flag(retention.recurring()), flag(retention.lastOnly())};
        LongFunction<long[]> buckets = buckets(retention.buckets(), program);
        return Optional.of(new Job(
                plan,
                "retention",
                program,
                retention.span(),
                (int) cells,
                8,
                base -> concat(buckets.apply(base), own),
                Job::count));
    }

    @SuppressWarnings("EnumOrdinal") // the kernel has the same enum
    private static Optional<Job> paths(Plan plan, Paths paths, Program program) {
        double cells = 1 + (double) paths.nodes() * paths.nodes() * (paths.depth() - 1);
        if (paths.whole() || cells > MAX_CELLS) {
            return Optional.empty();
        }
        Dimension node = plan.keys().dimensions().get(0);
        long nodes = program.append(Arrays.stream(node.groups()).asLongStream());
        LongFunction<long[]> arguments = base -> new long[] {
            base + nodes,
            program.columns().indexOf(node.column()),
            paths.nodes(),
            paths.depth(),
            paths.gapTicks(),
            paths.direction().ordinal(),
            flag(paths.collapse())
        };
        return Optional.of(new Job(plan, "paths", program, paths.span(), (int) cells, 16, arguments, Job::count));
    }

    private static Optional<Job> trend(Plan plan, Trend trend, Program program) {
        if (trend.valued()) {
            return Optional.empty();
        }
        Adder adder = (tally, cell, count) -> {
            Measure measure = tally.at(cell / 2);
            measure.count += cell % 2 == 0 ? count : 0;
            measure.users += cell % 2 == 1 ? count : 0;
        };
        return Optional.of(new Job(
                plan,
                "trend",
                program,
                trend.span(),
                2 * trend.buckets().count(),
                0,
                buckets(trend.buckets(), program),
                adder));
    }

    private static LongFunction<long[]> buckets(Buckets buckets, Program program) {
        long starts = program.append(Arrays.stream(buckets.starts()));
        long slots = program.append(Arrays.stream(buckets.slots()).asLongStream());
        return base -> new long[] {base + starts, base + slots, buckets.starts()[0], buckets.shift()};
    }

    private static void count(Tally tally, int cell, long count) {
        tally.at(cell).count += count;
    }

    private static long flag(boolean set) {
        return set ? 1 : 0;
    }

    private static long[] concat(long[] first, long[] second) {
        return LongStream.concat(Arrays.stream(first), Arrays.stream(second)).toArray();
    }
}
