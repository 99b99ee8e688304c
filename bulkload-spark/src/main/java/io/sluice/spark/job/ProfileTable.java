package io.sluice.spark.job;

import static java.util.Objects.requireNonNull;

import io.sluice.audience.Bucket;
import io.sluice.audience.Buckets;
import io.sluice.audience.Catalog;
import io.sluice.audience.Profiles;
import io.sluice.audience.Space;
import io.sluice.command.TagOptions;
import io.sluice.core.SluiceException;
import io.sluice.core.load.ColumnInputs;
import io.sluice.core.load.Task;
import io.sluice.core.type.Column;
import io.sluice.spark.row.Reading;
import io.sluice.spark.row.RowCopier;
import io.sluice.spark.run.FrameScan;
import io.sluice.spark.run.SparkInput;
import io.sluice.spark.run.SparkTasks;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** A wide or long table of profiles, shuffled once into buckets. What crosses the shuffle is chunks of coded rows. */
final class ProfileTable implements Buckets {
    private static final int BLOCK_ROWS = 8192;

    /** For each task that reads the input, so that one that holds buckets has about as many rows. */
    private static final int TASKS_PER_SPLIT = 8;

    private final Map<String, Catalog.Detail> details = new LinkedHashMap<>();
    private final boolean isLong;
    private final JavaPairRDD<Integer, byte[]> chunks;

    ProfileTable(List<FrameScan> frames, TagOptions options, Column id) {
        FrameScan first = frames.get(0);
        String idName = field(first, options.idColumn).name();
        isLong = options.tagColumn != null;
        List<String> names = options.tagColumn != null
                ? List.of(options.tagColumn, options.valueColumn)
                : options.tags.isEmpty()
                        ? frames.stream()
                                .flatMap(frame -> Stream.of(frame.schema().fieldNames()))
                                .filter(name -> !name.equals(idName))
                                .distinct()
                                .toList()
                        : options.tags;
        if (names.isEmpty()) {
            throw new SluiceException("the table has no column besides " + idName);
        }
        List<Column> columns = new ArrayList<>(List.of(new Column(idName, id.type())));
        for (String name : names) {
            StructField field = field(first, name.strip());
            String type = isLong && columns.size() == 1 ? "String" : commonType(frames, name.strip());
            boolean several = field.dataType() instanceof ArrayType;
            columns.add(Profiles.column(field.name(), type, several));
            details.put(field.name(), new Catalog.Detail(type.replace("Float32", "Float64"), several || isLong, ""));
        }
        JavaPairRDD<Integer, byte[]> all = frames.stream()
                .map(frame -> frame.items().mapPartitionsToPair(Coder.of(columns, frame, isLong)::chunks))
                .reduce(JavaPairRDD::union)
                .orElseThrow();
        int splits = all.getNumPartitions();
        chunks = all.partitionBy(new HashPartitioner(
                Math.max(1, Math.min(Space.BUCKETS, splits <= 2 ? splits : TASKS_PER_SPLIT * splits))));
    }

    /** Empty for a long table. */
    Map<String, Catalog.Detail> declared() {
        return isLong ? Map.of() : details;
    }

    /** For the tags of a long table. */
    Catalog.Detail others() {
        return List.copyOf(details.values()).get(details.size() - 1);
    }

    @Override
    public List<Results> run(Job job) {
        int tasks = chunks.getNumPartitions();
        try {
            return List.copyOf(chunks.mapPartitionsWithIndex(
                            (index, own) ->
                                    List.of(feed(job, index, tasks, own)).iterator(),
                            false)
                    .collect());
        } catch (Exception e) { // Spark throws checked exceptions that it does not declare
            throw SparkInput.explain(e);
        }
    }

    private static Results feed(Job job, int index, int tasks, Iterator<Tuple2<Integer, byte[]>> chunks) {
        Map<Integer, List<byte[]>> received = new TreeMap<>();
        for (int number = index; number < Space.BUCKETS; number += tasks) {
            received.put(number, new ArrayList<>());
        }
        chunks.forEachRemaining(
                chunk -> requireNonNull(received.get(chunk._1())).add(chunk._2()));
        List<Bucket> buckets = received.entrySet().stream()
                .map(own -> new Bucket(own.getKey(), own.getValue()))
                .toList();
        received.clear();
        List<Task.Result> bitmaps = new ArrayList<>();
        double share = SparkTasks.BESIDE_QUERY / 2;
        Task.Result ids = SparkTasks.run(
                job.ids(),
                share,
                idLoader -> bitmaps.add(
                        SparkTasks.run(job.bitmaps(), share, loader -> job.feed(buckets, idLoader, loader))));
        return new Results(ids, bitmaps.get(0));
    }

    /** In its own letter case if there is one, and else in any. */
    private static StructField field(FrameScan frame, String name) {
        return Stream.of(frame.schema().fields())
                .filter(field -> field.name().equalsIgnoreCase(name))
                .min(Comparator.comparing(field -> !field.name().equals(name)))
                .orElseThrow(() -> new SluiceException("the input, or some of its files, has no column " + name));
    }

    /** The first file's, unless they differ and one has floating-point numbers. */
    private static String commonType(List<FrameScan> frames, String name) {
        List<String> types = frames.stream()
                .map(frame -> typeOf(
                        field(frame, name),
                        frame.readings().get(field(frame, name).name())))
                .distinct()
                .toList();
        return types.size() > 1 && types.stream().anyMatch(type -> type.startsWith("Float")) ? "Float64" : types.get(0);
    }

    private static String typeOf(StructField field, @Nullable Reading special) {
        DataType type = field.dataType() instanceof ArrayType array ? array.elementType() : field.dataType();
        return switch (special != null ? special : Reading.of(type).orElse(Reading.NULL)) {
            case STRING, BINARY -> "String";
            case BYTE, SHORT, INT, LONG -> "Int64";
            case UNSIGNED_LONG -> "UInt64";
            case FLOAT -> "Float32";
            case DOUBLE -> "Float64";
            case DECIMAL -> "Decimal(38, " + ((DecimalType) type).scale() + ")";
            case BOOLEAN -> "Bool";
            case DATE -> "Date32";
            default ->
                throw new SluiceException("the column " + field.name()
                        + " is no text, number or date, nor an array of those; leave it out with --tags, or cast it");
        };
    }

    private record Coder(List<Column> columns, StructType schema, Map<String, Reading> readings, boolean isLong)
            implements Serializable {
        /** Fails if the frame's types do not suit. */
        static Coder of(List<Column> columns, FrameScan frame, boolean isLong) {
            var unused = new RowCopier(new ColumnInputs(columns), frame.schema(), frame.readings());
            return new Coder(columns, frame.schema(), frame.readings(), isLong);
        }

        Iterator<Tuple2<Integer, byte[]>> chunks(Iterator<?> items) {
            ColumnInputs inputs = new ColumnInputs(columns);
            RowCopier copier = new RowCopier(inputs, schema, readings);
            Profiles profiles = new Profiles(isLong);
            Deque<Tuple2<Integer, byte[]>> ready = new ArrayDeque<>();
            return new Iterator<>() {
                @Override
                public boolean hasNext() {
                    if (ready.isEmpty() && items.hasNext()) {
                        for (boolean full = false;
                                !full && items.hasNext();
                                inputs.block().clear()) {
                            for (int rows = 0; rows < BLOCK_ROWS && items.hasNext(); ) {
                                Object item = items.next();
                                rows += item instanceof ColumnarBatch batch
                                        ? copier.add(batch)
                                        : copier.add((InternalRow) item);
                            }
                            full = profiles.add(inputs.block());
                        }
                        profiles.drain().forEach(chunk -> ready.add(new Tuple2<>(ready.size(), chunk)));
                    }
                    return !ready.isEmpty();
                }

                @Override
                public Tuple2<Integer, byte[]> next() {
                    var unused = hasNext();
                    return ready.remove();
                }
            };
        }
    }
}
