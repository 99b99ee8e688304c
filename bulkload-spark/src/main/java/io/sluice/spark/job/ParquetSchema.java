package io.sluice.spark.job;

import io.sluice.core.SluiceException;
import io.sluice.spark.row.Reading;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * How to have Spark read a Parquet file. Two of its types are read as plain longs: unsigned 64-bit integers, which
 * Spark would turn into decimals through a string each, and nanosecond times, which it lacks.
 */
record ParquetSchema(StructType fields, Map<String, Reading> readings) {
    record Footer(ParquetSchema schema, long rows) {}

    static Footer read(InputFile file, Configuration hadoop) {
        try (ParquetFileReader reader = ParquetFileReader.open(
                HadoopInputFile.fromPath(file.path(), hadoop),
                HadoopReadOptions.builder(hadoop).build())) {
            return new Footer(of(reader.getFileMetaData().getSchema()), reader.getRecordCount());
        } catch (Exception e) {
            throw InputFile.failure(file.uri(), e);
        }
    }

    private static ParquetSchema of(MessageType message) {
        SQLConf conf = new SQLConf();
        conf.setConfString("spark.sql.caseSensitive", "true");
        conf.setConfString("spark.sql.legacy.parquet.nanosAsLong", "true");
        StructField[] fields = new ParquetToSparkSchemaConverter(conf)
                .convert(message)
                .fields()
                .clone();
        Map<String, Reading> readings = new HashMap<>();
        for (int i = 0; i < fields.length; i++) {
            Reading reading = fields[i].dataType() instanceof AtomicType
                    ? reading(message.getType(i).getLogicalTypeAnnotation())
                    : null;
            if (reading != null) {
                readings.put(fields[i].name(), reading);
                fields[i] = DataTypes.createStructField(fields[i].name(), DataTypes.LongType, true);
            }
        }
        for (var column : message.getColumns()) {
            if (!readings.containsKey(column.getPath()[0])
                    && isNanos(column.getPrimitiveType().getLogicalTypeAnnotation())) {
                throw new SluiceException("column " + column.getPath()[0]
                        + ": Spark cannot read nanosecond times inside an array or a map");
            }
        }
        return new ParquetSchema(new StructType(fields), readings);
    }

    private static @Nullable Reading reading(@Nullable LogicalTypeAnnotation type) {
        if (type instanceof TimestampLogicalTypeAnnotation time && isNanos(time)) {
            return time.isAdjustedToUTC() ? Reading.NANOS : Reading.LOCAL_NANOS;
        }
        return LogicalTypeAnnotation.intType(64, false).equals(type) ? Reading.UNSIGNED_LONG : null;
    }

    private static boolean isNanos(@Nullable LogicalTypeAnnotation type) {
        return type instanceof TimestampLogicalTypeAnnotation time
                && time.getUnit() == LogicalTypeAnnotation.TimeUnit.NANOS;
    }
}
