package io.sluice.spark.sink;

import io.sluice.core.SluiceException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsTruncate;
import org.apache.spark.sql.connector.write.V1Write;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.InsertableRelation;
import org.apache.spark.sql.types.StructType;

/**
 * A table to write to. It accepts any schema, so that Spark casts nothing: its casts can wrap a value or make it NULL.
 * The write is handed the whole DataFrame, which lets it read column batches, join small tasks, and run no task at all
 * for a load that is done.
 */
record SluiceTable(SinkOptions options, StructType fields) implements SupportsWrite {
    @Override
    public String name() {
        return options.toString();
    }

    @Override
    @SuppressWarnings("deprecation") // Spark 3.5 has no other
    public StructType schema() {
        return fields;
    }

    @Override
    public Set<TableCapability> capabilities() {
        return Set.of(
                TableCapability.BATCH_WRITE,
                TableCapability.V1_BATCH_WRITE,
                TableCapability.TRUNCATE,
                TableCapability.ACCEPT_ANY_SCHEMA);
    }

    @Override
    public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        return new Writing(options.with(info.options()));
    }

    private record Writing(SinkOptions options) implements SupportsTruncate, V1Write {
        /** Spark's overwrite means the whole table unless it is dynamic, and that must not happen by mistake. */
        @Override
        public WriteBuilder truncate() {
            String spark = options.given()
                    .getOrDefault(
                            "partitionoverwritemode",
                            SQLConf.get().getConfString("spark.sql.sources.partitionOverwriteMode"));
            if (!spark.equalsIgnoreCase("dynamic")
                    && !"overwrite-partitions".equalsIgnoreCase(options.given().get("mode"))) {
                throw new SluiceException(
                        "Sluice overwrites only the partitions that the input has rows for; to do that, set the option partitionOverwriteMode to dynamic");
            }
            return new Writing(options.with(Map.of("mode", "overwrite-partitions")));
        }

        @Override
        public Write build() {
            return this;
        }

        @Override
        public InsertableRelation toInsertableRelation() {
            return (data, overwrite) -> options.load(data, Optional.empty());
        }
    }
}
