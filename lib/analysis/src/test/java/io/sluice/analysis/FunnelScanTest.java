package io.sluice.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FunnelScanTest {
    @Test
    void agreesWithAPlainSearchOnRandomEventsFullOfTies() {
        FunnelScan scan = new FunnelScan();
        for (long seed = 0; seed < 600; seed++) {
            Random random = new Random(seed * 0x9E3779B97F4A7C15L);
            int rows = random.nextInt(1 << random.nextInt(15));
            int rowsPerUser = 1 << random.nextInt(11);
            int rowsPerMoment = 1 << random.nextInt(8);
            int[] users = new int[rows];
            int[] times = new int[rows];
            for (int row = 1; row < rows; row++) {
                boolean next = random.nextInt(rowsPerUser) == 0;
                users[row] = users[row - 1] + (next ? 1 : 0);
                // Times start just below 2^31, to cross from signed into unsigned.
                times[row] = next
                        ? Integer.MAX_VALUE - random.nextInt(9)
                        : times[row - 1] + (random.nextInt(rowsPerMoment) == 0 ? 1 + random.nextInt(5) : 0);
            }
            long[][] steps = new long[1 + random.nextInt(5)][Timeline.words(rows)];
            for (long[] step : steps) {
                int rarity = 1 << random.nextInt(9);
                IntStream.range(0, rows)
                        .filter(row -> random.nextInt(rarity) == 0)
                        .forEach(row -> step[row >>> 6] |= 1L << row);
            }
            long window = new long[] {0, 3, 20, 200, 1L << 40}[random.nextInt(5)];

            long[] counts = new long[steps.length];
            scan.count(Timeline.of(users, times), step -> steps[step], window, counts);
            assertThat(counts).as("seed %d", seed).isEqualTo(reference(users, times, steps, window));
        }
    }

    /** From every first step, take each next step as early as possible. */
    private static long[] reference(int[] users, int[] times, long[][] steps, long window) {
        long[] counts = new long[steps.length];
        for (int from = 0, to; from < users.length; from = to) {
            for (to = from; to < users.length && users[to] == users[from]; ) {
                to++;
            }
            List<TreeSet<Long>> moments = new ArrayList<>();
            for (long[] step : steps) {
                moments.add(IntStream.range(from, to)
                        .filter(row -> (step[row >>> 6] >>> row & 1) != 0)
                        .mapToObj(row -> Integer.toUnsignedLong(times[row]))
                        .collect(Collectors.toCollection(TreeSet::new)));
            }
            int best = 0;
            for (long start : moments.get(0)) {
                int level = 0;
                for (Long at = start; at != null && at - start <= window; ) {
                    at = ++level < steps.length ? moments.get(level).ceiling(at) : null;
                }
                best = Math.max(best, level);
            }
            for (int step = 0; step < best; step++) {
                counts[step]++;
            }
        }
        return counts;
    }
}
