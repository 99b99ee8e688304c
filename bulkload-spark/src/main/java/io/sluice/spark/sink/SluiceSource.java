package io.sluice.spark.sink;

import io.sluice.core.SluiceException;
import io.sluice.core.load.LoadPlan;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** {@code df.write.format("sluice")}. */
public final class SluiceSource implements TableProvider, DataSourceRegister {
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
        return new Target(SinkOptions.parse(properties), schema);
    }

    /** Takes the DataFrame's own schema, so that Spark casts nothing: its casts can wrap a value or make it NULL. */
    private record Target(SinkOptions options, StructType input) implements SupportsWrite {
        @Override
        public String name() {
            return options.table().toString();
        }

        @Override
        public StructType schema() {
            return input;
        }

        @Override
        public Set<TableCapability> capabilities() {
            return Set.of(TableCapability.BATCH_WRITE, TableCapability.ACCEPT_ANY_SCHEMA);
        }

        @Override
        public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
            return new Append(options, info.schema());
        }
    }

    private record Append(SinkOptions options, StructType input) implements WriteBuilder, Write {
        @Override
        public Write build() {
            return this;
        }

        @Override
        public BatchWrite toBatch() {
            return new SluiceBatchWrite(LoadPlan.create(options.entry(), options.table(), options.loadId()), input);
        }
    }
}
