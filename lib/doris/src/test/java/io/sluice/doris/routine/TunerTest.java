package io.sluice.doris.routine;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The tuner against a model of a job, second by second, which it sees only through Doris's counters. */
class TunerTest {
    private static final int ROW_BYTES = 400;
    private static final int WINDOW_BATCHES = 4;

    private static final class Job {
        final int partitions;
        final double taskRows;
        final int overheadSeconds;
        Batching batching;
        double lag;
        double read;
        int age;
        int pause;
        long loaded;
        long commits;
        long clock;
        long lastCommit;

        Job(Random random) {
            partitions = 64 << random.nextInt(3);
            taskRows = 4000 + random.nextInt(60_000);
            overheadSeconds = 1 + random.nextInt(4);
            batching = new Batching(1 + random.nextInt(30), 200_000, 100 << 20, 1 + random.nextInt(3));
        }

        /** The tasks keep in step, which makes the counters as jumpy as they can be. */
        void tick(double arriving) {
            clock++;
            lag += arriving;
            if (pause > 0) {
                if (--pause == 0) {
                    lag -= read;
                    loaded += (long) read;
                    commits += batching.tasks();
                    lastCommit = clock;
                    read = 0;
                    age = 0;
                }
                return;
            }
            double limit = batching.tasks() * (double) Math.min(batching.rows(), batching.bytes() / ROW_BYTES);
            read = Math.min(Math.min(lag, limit), read + batching.tasks() * taskRows);
            pause = ++age >= batching.seconds() || read >= limit ? overheadSeconds : 0;
        }

        JobStatus status() {
            return new JobStatus(
                    "j",
                    "t",
                    "RUNNING",
                    batching,
                    partitions,
                    loaded,
                    0,
                    loaded * ROW_BYTES,
                    1000 * lastCommit,
                    commits,
                    0,
                    (long) lag,
                    "",
                    "");
        }
    }

    @Test
    void itSettlesUnderBurstsAndNeverTurnsBack() {
        int mostChanges = 0;
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            Job job = new Job(random);
            double usual = job.taskRows * (1 + random.nextInt(12));
            double target = seed % 2 == 0 ? 0 : usual;
            int phase = random.nextInt(3600);
            List<Long> changes = new ArrayList<>();
            double leastLateLag = Double.MAX_VALUE;
            while (job.clock < 12 * 3600) {
                JobStatus first = job.status();
                long window = Math.max(60, WINDOW_BATCHES * job.batching.seconds());
                for (int second = 0; second < window; second++) {
                    job.tick(usual * ((job.clock + phase) % 3600 < 300 ? 4 : 1) * (0.8 + 0.4 * random.nextDouble()));
                }
                Batching before = job.batching;
                job.batching = Tuner.propose(Sample.between(first, job.status(), Duration.ofSeconds(window)), target)
                        .batching();
                assertThat(job.batching.tasks()).isBetween(before.tasks(), job.partitions);
                assertThat(job.batching.seconds()).isBetween(before.seconds(), 60L);
                assertThat(job.batching.rows()).isGreaterThanOrEqualTo(before.rows());
                if (!job.batching.equals(before)) {
                    changes.add(job.clock);
                    job.read = 0; // a pause aborts the batches under way
                }
                leastLateLag = job.clock > 11 * 3600 ? Math.min(leastLateLag, job.lag) : leastLateLag;
            }
            assertThat(changes).as("seed %d", seed).hasSizeLessThanOrEqualTo(8);
            assertThat(leastLateLag / usual).as("seconds behind, seed %d", seed).isLessThan(90);
            assertThat(job.batching.tasks() * job.taskRows / (4 * usual))
                    .as("capacity over the burst, seed %d", seed)
                    .isLessThan(3.5);
            mostChanges = Math.max(mostChanges, changes.size());
        }
        System.out.println("Most changes: " + mostChanges);
    }

    @Test
    void tooFewPartitionsAreNamed() {
        Tuner.Proposal proposal =
                Tuner.propose(new Sample(Batching.DEFAULT, 4, 40_000, 90_000, 100, 31, 50_000_000, 60_000_000), 0);
        assertThat(proposal.batching()).isEqualTo(Batching.DEFAULT);
        assertThat(proposal.reasons()).anyMatch(reason -> reason.contains("only 4 partitions"));
    }
}
