package io.sluice.rebalance.pack;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PackerTest {
    private static final List<Packer> BOTH = List.of(Packer.values());
    private static final Snapshot.Bin ROOMY = new Snapshot.Bin(1, false, 0, Long.MAX_VALUE / 2);

    @ParameterizedTest
    @EnumSource(Packer.class)
    void aFourthShardIsFilledWithLittleMoreThanTheLeastBytes(Packer packer) {
        for (int seed = 0; seed < 200; seed++) {
            Snapshot snapshot = random(seed, Collections.nCopies(4, ROOMY), 3, 200, 1 + seed % 20, seed % 3 * 0.5);
            Packing packing = Packer.best(List.of(packer), snapshot, 0.02);
            assertThat(packing.cv()).as("seed %d", seed).isLessThanOrEqualTo(0.02);
            assertThat(packing.movedBytes()
                            / (double) Levels.toReach(snapshot, 0.02).bytes())
                    .as("seed %d", seed)
                    .isBetween(1.0, 1.05);
        }
    }

    @ParameterizedTest
    @EnumSource(Packer.class)
    void noPartitionPilesUpOnTheNewShard(Packer packer) {
        for (int partsPerCell : List.of(1, 4, 12)) {
            List<Snapshot.Item> parts = IntStream.range(0, 3 * 20 * partsPerCell)
                    .mapToObj(i -> new Snapshot.Item(i % 3, i / 3 % 20, 1000 + 100 * (i / 3 % 20), true))
                    .toList();
            Packing packing =
                    Packer.best(List.of(packer), new Snapshot(Collections.nCopies(4, ROOMY), parts, 20), 0.02);
            Map<Integer, Long> onNew = IntStream.range(0, parts.size())
                    .filter(part -> packing.places()[part] == 3)
                    .boxed()
                    .collect(groupingBy(part -> parts.get(part).partition(), counting()));
            // A fair share is three quarters of a cell, and whole parts may miss it by one.
            assertThat(onNew.values())
                    .as("%d parts a cell", partsPerCell)
                    .allMatch(count -> count <= Math.ceilDiv(3 * partsPerCell, 4) + 1);
            assertThat(onNew)
                    .as("%d parts a cell", partsPerCell)
                    .hasSizeGreaterThanOrEqualTo(partsPerCell == 1 ? 15 : 20);
        }
    }

    @Test
    void anyPlanKeepsToDisksWeightsAndUnmovableParts() {
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            List<Snapshot.Bin> shards = IntStream.range(0, 2 + random.nextInt(8))
                    .mapToObj(shard -> new Snapshot.Bin(
                            shard == 0 ? 1 : random.nextInt(4),
                            shard > 0 && random.nextInt(6) == 0,
                            random.nextInt(3) * 1_000_000L,
                            random.nextBoolean() ? ROOMY.roomBytes() : random.nextLong(20_000_000)))
                    .toList();
            Snapshot all = random(seed, shards, 1 + random.nextInt(shards.size()), random.nextInt(300), 5, 1);
            Snapshot snapshot = new Snapshot(
                    shards,
                    all.parts().stream()
                            .map(part -> new Snapshot.Item(
                                    part.shard(), part.partition(), part.bytes(), random.nextInt(10) > 0))
                            .toList(),
                    5);
            Packing packing = Packer.best(BOTH, snapshot, 0.02);

            long[] loads = shards.stream().mapToLong(Snapshot.Bin::fixedBytes).toArray();
            long[] received = new long[shards.size()];
            for (int i = 0; i < snapshot.parts().size(); i++) {
                Snapshot.Item part = snapshot.parts().get(i);
                int place = packing.places()[i];
                loads[place] += part.bytes();
                if (place != part.shard()) {
                    received[place] += part.bytes();
                    Snapshot.Bin source = shards.get(part.shard());
                    assertThat(part.movable() && shards.get(place).counts() && (source.drained() || source.counts()))
                            .as("seed %d", seed)
                            .isTrue();
                } else if (shards.get(place).drained() && part.movable()) {
                    assertThat(shards)
                            .as("seed %d", seed)
                            .noneMatch(shard -> shard.counts() && shard.roomBytes() == ROOMY.roomBytes());
                }
            }
            assertThat(packing.loads()).as("seed %d", seed).isEqualTo(loads);
            assertThat(IntStream.range(0, shards.size()))
                    .as("seed %d", seed)
                    .allMatch(shard -> received[shard] <= shards.get(shard).roomBytes());
            if (shards.stream().noneMatch(Snapshot.Bin::drained)) {
                assertThat(packing.cv()).as("seed %d", seed).isLessThanOrEqualTo(snapshot.cv(snapshot.loads()) + 1e-9);
            }
        }
    }

    @Test
    void sharesFollowWeightsAndABalancedClusterIsLeftAlone() {
        List<Snapshot.Bin> shards = IntStream.of(1, 2, 5)
                .mapToObj(weight -> new Snapshot.Bin(weight, false, 0, ROOMY.roomBytes()))
                .toList();
        Snapshot snapshot = random(1, shards, 1, 800, 4, 0);
        Packing packing = Packer.best(BOTH, snapshot, 0.01);
        assertThat(packing.loads()[2] / (double) packing.loads()[0]).isCloseTo(5, within(0.2));

        List<Snapshot.Item> after = IntStream.range(0, 800)
                .mapToObj(i -> new Snapshot.Item(
                        packing.places()[i], 0, snapshot.parts().get(i).bytes(), true))
                .toList();
        assertThat(Packer.best(BOTH, new Snapshot(shards, after, 1), 0.01).movedBytes())
                .isZero();
    }

    @Test
    void theLeastBytesAreThoseOfPouringWater() {
        Snapshot snapshot = new Snapshot(List.of(ROOMY, ROOMY), List.of(new Snapshot.Item(0, 0, 1000, true)), 1);
        assertThat(Levels.toReach(snapshot, 0).bytes()).isEqualTo(500);
        assertThat(Levels.toReach(snapshot, 0.1).bytes()).isEqualTo(450);
        assertThat(Levels.toReach(snapshot, 1.5).bytes()).isZero();
    }

    /** @param sigma of the sizes' logarithm */
    private static Snapshot random(
            int seed, List<Snapshot.Bin> shards, int filled, int parts, int partitions, double sigma) {
        Random random = new Random(seed);
        return new Snapshot(
                shards,
                IntStream.range(0, parts)
                        .mapToObj(i -> new Snapshot.Item(
                                i % filled,
                                random.nextInt(partitions),
                                (long) (1e6 * Math.exp(sigma * random.nextGaussian())),
                                true))
                        .toList(),
                partitions);
    }
}
