package io.sluice.spark.sink;

import static java.util.Objects.requireNonNull;

import io.sluice.command.LoadFlags;
import io.sluice.core.SluiceException;
import io.sluice.spark.run.Destination;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.streaming.Sink;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.StreamSinkProvider;
import org.apache.spark.sql.streaming.OutputMode;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** {@code df.write.format("sluice")} and {@code df.writeStream.format("sluice")}. */
public final class SluiceSource implements TableProvider, StreamSinkProvider, DataSourceRegister {
    @Override
    public String shortName() {
        return "sluice";
    }

    @Override
    public boolean supportsExternalMetadata() {
        return true;
    }

    @Override
    public StructType inferSchema(CaseInsensitiveStringMap options) {
        throw new SluiceException("the sluice format only writes");
    }

    @Override
    public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> properties) {
        return new SluiceTable(SinkOptions.of(properties), schema);
    }

    @Override
    public Sink createSink(
            SQLContext context,
            scala.collection.immutable.Map<String, String> parameters,
            scala.collection.Seq<String> partitionColumns,
            OutputMode mode) {
        Map<String, String> given = new HashMap<>();
        for (var each = parameters.iterator(); each.hasNext(); ) {
            var option = each.next();
            given.put(option._1(), option._2());
        }
        SinkOptions options = SinkOptions.of(given);
        LoadFlags flags = options.flags();
        Destination.check(options.server(), flags);
        if (!flags.loadId().isEmpty() || (mode.equals(OutputMode.Complete()) && !flags.overwrites())) {
            throw new SluiceException(
                    "a stream takes no load-id, and its complete output needs the option mode = overwrite-partitions");
        }
        return new Batches(options);
    }

    /** The same method as Scala 2.13, and so Spark 4, declares it. */
    public Sink createSink(
            SQLContext context,
            scala.collection.immutable.Map<String, String> parameters,
            scala.collection.immutable.Seq<String> partitionColumns,
            OutputMode mode) {
        return createSink(context, parameters, (scala.collection.Seq<String>) partitionColumns, mode);
    }

    /** Each batch is a load named after the checkpoint's query and the batch, which Spark repeats with the same input. */
    private record Batches(SinkOptions options) implements Sink {
        @Override
        public void addBatch(long batch, Dataset<Row> data) {
            String query = SparkContext.getOrCreate().getLocalProperty("sql.streaming.queryId");
            options.with(Map.of("load-id", requireNonNull(query) + "-" + batch)).load(data, Optional.of("batch"));
        }
    }
}
