package io.sluice.core.load;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.sluice.core.SluiceException;
import io.sluice.core.client.Http;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.nativeformat.NativeWriter;
import io.sluice.core.part.PartWriter;
import io.sluice.core.plan.LoadPlan;
import io.sluice.core.plan.Replacing;
import io.sluice.core.protocol.PartStream;
import io.sluice.core.protocol.Route;
import io.sluice.core.protocol.Shipment;
import io.sluice.core.protocol.StagedPart;
import io.sluice.core.sort.KeyRuns;
import io.sluice.core.sort.RowSorter;
import io.sluice.core.sort.SortedRuns;
import io.sluice.core.type.Column;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.ScalarVector;
import io.sluice.core.vector.StringVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts stored rows by shard, partition and key, and sends each run of one shard and partition as a part. A run that is
 * too short for one waits in the {@link Spill} for more.
 */
final class Shipper implements AutoCloseable {
    /** Far more than a sound partition key gives one load. */
    private static final int MAX_PARTITIONS = 20_000;

    private final LoadPlan plan;
    private final Uplink uplink;
    private final Evaluator evaluator;
    private final Spill spill;
    private final RowSorter sorter = new RowSorter();
    private final List<StagedPart> parts = new ArrayList<>();
    private final Set<String> partitions = new HashSet<>();

    Shipper(LoadPlan plan, Uplink uplink, Evaluator evaluator, Spill spill) {
        this.plan = plan;
        this.uplink = uplink;
        this.evaluator = evaluator;
        this.spill = spill;
    }

    /** Afterwards the block's vectors hold anything. */
    void ship(Block block, boolean last) {
        if (block.rows() > 0) {
            long rowBytes = block.usedBytes() / block.rows();
            split(
                    block,
                    null,
                    (bucket, order, from, to) ->
                            spill.take(bucket, last || spill.isLarge(rowBytes * (to - from)), block, order, from, to));
        }
        spill.drain(last, block, bucket -> split(block, bucket, (same, order, from, to) -> false));
    }

    /** Within one shard and partition, in the order of the input. */
    List<StagedPart> parts() {
        return List.copyOf(parts);
    }

    @Override
    public void close() {
        spill.close();
    }

    private interface Diversion {
        /** Whether the run {@code order[from..to)} has been taken, and is not to be sent now. */
        boolean takes(Spill.Bucket bucket, int[] order, int from, int to);
    }

    /** @param known where all the rows go, if they were placed before; a sharding key may be random */
    private void split(Block block, Spill.@Nullable Bucket known, Diversion diversion) {
        int rows = block.rows();
        KeyValues keys = KeyValues.of(known == null ? plan.keys().shard() : List.of(), plan.keys(), evaluator, block);
        List<ScalarVector> partition = keys.partition().scalars();
        List<ScalarVector> placement =
                Stream.concat(keys.shard().stream(), partition.stream()).toList();
        List<ScalarVector> allKeys =
                Stream.concat(placement.stream(), keys.sorting().stream()).toList();
        Set<Integer> descending = plan.keys().descending();
        int[] order = sorter.sort(
                allKeys, descending.stream().map(key -> key + placement.size()).collect(toSet()), rows);
        SortedRuns.arrange(
                Stream.concat(block.vectors().stream(), allKeys.stream()).toList(), order, rows);

        KeyRuns runs = new KeyRuns(order, rows);
        placement.forEach(key -> runs.splitBy(key, false));
        int[] bounds = runs.bounds();
        for (int key = 0; key < keys.sorting().size(); key++) {
            runs.splitBy(
                    keys.sorting().get(key),
                    descending.contains(key)); // also a proof: the engine would attach unsorted rows
        }
        int[] firstRows = Arrays.stream(bounds, 0, bounds.length - 1)
                .map(position -> order[position])
                .toArray();
        List<String> partitionIds =
                known == null ? partitionIds(keys.partition(), firstRows) : List.of(known.partitionId());
        PartWriter writer = new PartWriter(
                plan.layout(),
                block,
                order,
                partition,
                keys.sorting().subList(0, plan.keys().primaryKeyLength()));
        for (int run = 0; run < firstRows.length; run++) {
            int from = bounds[run];
            int to = bounds[run + 1];
            Spill.Bucket bucket = known != null
                    ? known
                    : new Spill.Bucket(
                            keys.shard().isEmpty()
                                    ? 0
                                    : (int) ((FixedVector) keys.shard().get(0)).getBits(firstRows[run]),
                            partitionIds.get(run));
            if (diversion.takes(bucket, order, from, to)) {
                continue;
            }
            Replacing replacing = plan.replacing();
            int end = replacing == null ? to : replacing.fold(block, runs, order, from, to);
            boolean repeatsKeys = replacing == null && runs.hasTies(from, to);
            Http.BodyWriter body = plan.load().route() == Route.PARTS
                    ? out -> PartStream.write(out, sink -> writer.write(from, end, sink))
                    : out -> NativeWriter.write(block, order, from, end, out);
            for (int node : plan.load().nodesOf(bucket.shard())) {
                parts.add(uplink.upload(
                        new Shipment(node, bucket.partitionId(), end - from, to - end, repeatsKeys), body));
            }
        }
    }

    private List<String> partitionIds(Block partition, int[] sampleRows) {
        if (partition.columns().isEmpty()) {
            return Collections.nCopies(sampleRows.length, "all");
        }
        Block values = partition.gather(sampleRows, 0, sampleRows.length);
        if (plan.keys().unsortable().isEmpty()) {
            String id = values.columns().stream()
                    .map(Column::name)
                    .collect(joining(", ", "CAST(partitionID(", ") AS String)"));
            values = evaluator.evaluate(List.of(id), values, sampleRows.length);
        }
        List<String> ids = IntStream.range(0, sampleRows.length)
                .mapToObj(((StringVector) values.scalar(0))::getString)
                .toList();
        partitions.addAll(ids);
        if (partitions.size() > MAX_PARTITIONS) {
            throw new SluiceException("the input has rows for over " + MAX_PARTITIONS
                    + " partitions; check the table's partition key, or load less at once");
        }
        return ids;
    }
}
