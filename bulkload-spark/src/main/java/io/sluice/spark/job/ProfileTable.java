package io.sluice.spark.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.sluice.audience.Bucket;
import io.sluice.audience.Buckets;
import io.sluice.audience.Catalog;
import io.sluice.audience.Profiles;
import io.sluice.audience.Space;
import io.sluice.command.TagOptions;
import io.sluice.core.SluiceException;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.load.Task;
import io.sluice.core.value.ValueException;
import io.sluice.spark.row.FieldCopier;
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
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Tuple2;

/**
 * A wide or long table of profiles, shuffled once into buckets. What crosses the shuffle is chunks of coded rows.
 *
 * @param declared empty for a long table
 */
record ProfileTable(Buckets buckets, Map<String, Catalog.Detail> declared, Catalog.Detail others) {
    /** Of the input, for one task that holds its buckets in memory. */
    private static final long TASK_BYTES = 16 << 20;

    static ProfileTable of(Dataset<Row> data, TagOptions options, io.sluice.core.type.Column idColumn) {
        StructField id = field(data, options.idColumn);
        List<StructField> fields = new ArrayList<>();
        if (options.tagColumn != null) {
            fields.addAll(List.of(field(data, options.tagColumn), field(data, options.valueColumn)));
        } else {
            Stream<StructField> all = Stream.of(data.schema().fields()).filter(other -> !other.equals(id));
            fields.addAll((options.tags.isEmpty() ? all : options.tags.stream().map(tag -> field(data, tag.strip())))
                    .toList());
        }
        if (fields.isEmpty()) {
            throw new SluiceException("the table has no column besides " + id.name());
        }
        Map<String, Catalog.Detail> details = new LinkedHashMap<>();
        fields.forEach(field -> details.put(field.name(), detail(field)));
        Dataset<Row> texts = data.select(Stream.concat(
                        Stream.of(column(data, id)),
                        fields.stream()
                                .map(field -> column(data, field)
                                        .cast(field.dataType() instanceof ArrayType ? "array<string>" : "string")))
                .toArray(org.apache.spark.sql.Column[]::new));
        Coder coder = new Coder(idColumn, id, List.copyOf(fields), options.tagColumn != null);
        var unused = coder.idCopier(new Profiles(idColumn));
        double bySize =
                data.queryExecution().optimizedPlan().stats().sizeInBytes().doubleValue() / TASK_BYTES;
        int tasks = (int) Math.min(
                Space.BUCKETS,
                Math.max(bySize, data.sparkSession().sparkContext().defaultParallelism()));
        JavaPairRDD<Integer, byte[]> chunks = texts.queryExecution()
                .toRdd()
                .toJavaRDD()
                .mapPartitionsToPair(coder::chunks)
                .partitionBy(new HashPartitioner(tasks));
        Catalog.Detail last = detail(fields.get(fields.size() - 1));
        return new ProfileTable(
                (task, work) -> run(chunks, tasks, task, work),
                coder.isLong ? Map.of() : details,
                new Catalog.Detail(last.type(), true, ""));
    }

    private static List<Task.Result> run(JavaPairRDD<Integer, byte[]> chunks, int tasks, Task task, Buckets.Work work) {
        try {
            return List.copyOf(chunks.mapPartitionsWithIndex(
                            (index, own) -> SparkTasks.run(task, SparkTasks.BESIDE_QUERY, loader -> {
                                Map<Integer, Bucket> buckets = new TreeMap<>();
                                for (int number = index; number < Space.BUCKETS; number += tasks) {
                                    buckets.put(number, new Bucket(number));
                                }
                                own.forEachRemaining(chunk ->
                                        requireNonNull(buckets.get(chunk._1())).add(chunk._2()));
                                work.feed(List.copyOf(buckets.values()), loader);
                            }),
                            false)
                    .collect());
        } catch (Exception e) { // Spark throws checked exceptions that it does not declare
            throw SparkInput.explain(e);
        }
    }

    private static org.apache.spark.sql.Column column(Dataset<Row> data, StructField field) {
        return data.col("`" + field.name().replace("`", "``") + "`");
    }

    /** In its own letter case if there is one, and else in any. */
    private static StructField field(Dataset<Row> data, String name) {
        return Stream.of(data.schema().fields())
                .filter(field -> field.name().equalsIgnoreCase(name))
                .min(Comparator.comparing(field -> !field.name().equals(name)))
                .orElseThrow(() -> new SluiceException(
                        "there is no column " + name + "; there are " + String.join(", ", data.columns())));
    }

    private static Catalog.Detail detail(StructField field) {
        org.apache.spark.sql.types.DataType type =
                field.dataType() instanceof ArrayType array ? array.elementType() : field.dataType();
        String held = switch (type.typeName().replaceFirst("[( ].*", "")) {
            case "string", "char", "varchar", "binary" -> "String";
            case "byte", "short", "integer", "long" -> "Int64";
            case "float", "double" -> "Float64";
            case "decimal" -> "Decimal(38, " + ((org.apache.spark.sql.types.DecimalType) type).scale() + ")";
            case "boolean" -> "Bool";
            case "date" -> "Date32";
            default ->
                throw new SluiceException("the column " + field.name() + " is a "
                        + field.dataType().simpleString()
                        + ", which cannot be a tag; leave it out with --tags, or cast it to a date, a number or text");
        };
        return new Catalog.Detail(held, field.dataType() instanceof ArrayType, "");
    }

    /** Reads rows of the id and then the fields, as text. */
    private record Coder(io.sluice.core.type.Column idColumn, StructField id, List<StructField> fields, boolean isLong)
            implements Serializable {
        FieldCopier idCopier(Profiles profiles) {
            return FieldCopier.of(id.dataType(), profiles.idWriter())
                    .orElseThrow(() -> new SluiceException(
                            "the column " + id.name() + " is a " + id.dataType().simpleString() + ", and the ids are "
                                    + idColumn.type().name()));
        }

        Iterator<Tuple2<Integer, byte[]>> chunks(Iterator<InternalRow> rows) {
            Profiles profiles = new Profiles(idColumn);
            FieldCopier ids = idCopier(profiles);
            int[] tags = fields.stream()
                    .map(field -> field.name().getBytes(UTF_8))
                    .mapToInt(name -> isLong ? 0 : profiles.tag(name, 0, name.length))
                    .toArray();
            Texts texts = new Texts(profiles);
            Deque<Tuple2<Integer, byte[]>> ready = new ArrayDeque<>();
            return new Iterator<>() {
                @Override
                public boolean hasNext() {
                    if (ready.isEmpty() && rows.hasNext()) {
                        for (boolean full = false; !full && rows.hasNext(); full = profiles.endRow()) {
                            add(rows.next(), ids, tags, texts);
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

        private void add(InternalRow row, FieldCopier ids, int[] tags, Texts texts) {
            if (row.isNullAt(0)
                    || (isLong && (row.isNullAt(1) || row.getUTF8String(1).numBytes() == 0))) {
                throw new SluiceException("a row has no " + (row.isNullAt(0) ? id : fields.get(0)).name());
            }
            try {
                ids.copy(row, 0);
            } catch (ValueException e) {
                throw new SluiceException("column " + id.name() + ": " + e.getMessage(), e);
            }
            texts.profiles.beginRow();
            for (int i = isLong ? 1 : 0; i < tags.length; i++) {
                int tag = isLong ? texts.tag(row.getUTF8String(1)) : tags[i];
                if (row.isNullAt(i + 1)) {
                    continue;
                }
                if (fields.get(i).dataType() instanceof ArrayType) {
                    ArrayData array = row.getArray(i + 1);
                    IntStream.range(0, array.numElements())
                            .filter(at -> !array.isNullAt(at))
                            .forEach(at -> texts.add(tag, array.getUTF8String(at)));
                } else {
                    texts.add(tag, row.getUTF8String(i + 1));
                }
            }
        }
    }

    /** Passes Spark's strings on through one buffer. */
    private static final class Texts {
        final Profiles profiles;
        private final ByteSink buffer = new ByteSink();

        Texts(Profiles profiles) {
            this.profiles = profiles;
        }

        int tag(UTF8String name) {
            return profiles.tag(bytes(name), 0, name.numBytes());
        }

        void add(int tag, UTF8String value) {
            profiles.addValue(tag, bytes(value), 0, value.numBytes());
        }

        private byte[] bytes(UTF8String text) {
            byte[] bytes = buffer.reserve(text.numBytes());
            text.writeToMemory(bytes, Platform.BYTE_ARRAY_OFFSET);
            return bytes;
        }
    }
}
