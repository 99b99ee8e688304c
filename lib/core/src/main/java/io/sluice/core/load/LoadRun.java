package io.sluice.core.load;

import io.sluice.core.Shutdown;
import io.sluice.core.SluiceException;
import io.sluice.core.commit.CommitPendingException;
import io.sluice.core.commit.Committer;
import io.sluice.core.commit.Outcome;
import io.sluice.core.commit.Rivals;
import io.sluice.core.plan.LoadPlan;
import io.sluice.core.plan.LoadSettings;
import io.sluice.core.plan.Planner;
import io.sluice.core.protocol.Load;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The driver of one load, from its plan to its commit. */
public final class LoadRun {
    /** Rows, and the means to run tasks over them. */
    public interface Input {
        /** A digest that the input has without being read, if it has one. */
        Optional<String> digest();

        /** Fails if the input's columns do not suit the table. */
        void check(LoadPlan plan);

        /** The result of exactly one attempt of each task, in the order of the input. */
        List<Task.Result> run(Task task);

        /** For rows that are made to suit the table. */
        static Input of(String digest, Function<Task, List<Task.Result>> rows) {
            return new Input() {
                @Override
                public Optional<String> digest() {
                    return Optional.of(digest);
                }

                @Override
                public void check(LoadPlan plan) {}

                @Override
                public List<Task.Result> run(Task task) {
                    return rows.apply(task);
                }
            };
        }
    }

    /**
     * @param reason why the route is not that of parts, or empty
     * @param repeated whether an earlier run had committed, so that this one added nothing
     */
    public record Report(Outcome outcome, String reason, boolean repeated) {}

    private final LoadSettings settings;
    private final Planner planner;
    private final Load load;

    /** Reads the table and its cluster, and refuses what cannot be loaded rightly. Changes nothing. */
    public LoadRun(LoadSettings settings) {
        this(settings, "");
    }

    private LoadRun(LoadSettings settings, String obstacle) {
        this.settings = settings;
        this.planner = Planner.of(settings, obstacle);
        this.load = planner.plan().load();
    }

    /** @throws CommitPendingException if the load is, or may be, committed; after any other failure nothing was loaded */
    public Report run(Input input) {
        Optional<Outcome> earlier;
        SampleCheck sample;
        try {
            input.check(planner.plan());
            earlier = new Rivals(load, planner.journal()).beforeStart();
            sample = settings.access().retry().call(() -> new SampleCheck(settings, planner));
        } catch (SluiceException e) {
            throw e instanceof CommitPendingException ? e : Committer.nothingLoaded(e);
        }
        if (earlier.isPresent()) {
            return report(earlier.get(), input.digest().orElseGet(() -> digest(input.run(task(input, false, false)))));
        }
        Committer committer = new Committer(load, planner.journal());
        committer.begin();
        Runnable stopHeartbeat = committer.startHeartbeat();
        try {
            return Shutdown.guard(committer::settle, () -> upload(input, committer, sample));
        } finally {
            stopHeartbeat.run();
        }
    }

    private Report upload(Input input, Committer committer, SampleCheck sample) {
        List<Task.Result> results;
        Optional<String> fault;
        try {
            results = input.run(task(input, true, sample.isDue()));
            fault = results.stream()
                    .map(Task.Result::sample)
                    .filter(rows -> rows.length > 0)
                    .findFirst()
                    .flatMap(sample::run);
        } catch (SluiceException e) {
            throw committer.abandon(e);
        }
        if (fault.isPresent()) {
            committer.settle();
            return new LoadRun(settings, fault.get()).run(input);
        }
        String digest = input.digest().orElseGet(() -> digest(results));
        return report(
                committer.commit(
                        results.stream()
                                .flatMap(result -> result.parts().stream())
                                .toList(),
                        digest),
                digest);
    }

    private Task task(Input input, boolean uploads, boolean samples) {
        return new Task(
                planner.plan(),
                new DirectUplink(load, settings.access(), settings.maxBytesPerSecond()),
                uploads,
                input.digest().isEmpty() && !settings.loadId().isEmpty(),
                samples);
    }

    private Report report(Outcome outcome, String digest) {
        if (!outcome.decision().input().equals(digest) || outcome.load().mode() != load.mode()) {
            throw new SluiceException(
                    "load " + load.id()
                            + " has been done with other input or in another mode; nothing more was loaded, so give this load another id");
        }
        boolean repeated = !outcome.load().run().equals(load.run());
        return new Report(outcome, repeated ? "" : planner.reason(), repeated);
    }

    private static String digest(List<Task.Result> results) {
        return RowDigest.text(results.stream().mapToLong(Task.Result::digest));
    }
}
