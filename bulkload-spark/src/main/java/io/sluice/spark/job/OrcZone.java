package io.sluice.spark.job;

import io.sluice.command.FileFormat;
import io.sluice.core.SluiceException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.TimeZone;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.RecordReaderImpl;
import org.apache.spark.api.java.JavaRDD;

/**
 * An ORC timestamp is the time on its writer's clock, and Spark takes it for the same time on its own JVM's. So the
 * instants come out right only in a JVM that has the writer's zone.
 */
final class OrcZone {
    private OrcZone() {}

    /** The zone that the files' timestamps were written in, if they have any. */
    static Optional<String> of(List<InputFile> files, Configuration hadoop) {
        List<ZoneId> zones = files.parallelStream()
                .filter(file -> file.format() == FileFormat.ORC)
                .flatMap(file -> read(file, hadoop).stream())
                .distinct()
                .toList();
        if (zones.size() > 1) {
            throw new SluiceException("the ORC files were written in different time zones, " + zones
                    + "; load those of each zone on their own");
        }
        return zones.stream()
                .findFirst()
                .map(zone -> zone instanceof ZoneOffset offset
                        ? "GMT" + offset.getId().replace("Z", "")
                        : zone.getId());
    }

    /** Nothing else in the load job depends on the JVM's zone. */
    static <T> JavaRDD<T> readIn(String zone, JavaRDD<T> items) {
        return items.mapPartitions(own -> {
            TimeZone.setDefault(TimeZone.getTimeZone(zone));
            return own;
        });
    }

    private static Optional<ZoneId> read(InputFile file, Configuration hadoop) {
        try (Reader reader = OrcFile.createReader(file.path(), OrcFile.readerOptions(hadoop))) {
            if (reader.getStripes().isEmpty() || !hasTimestamp(reader.getSchema())) {
                return Optional.empty();
            }
            try (RecordReaderImpl rows =
                    (RecordReaderImpl) reader.rows(reader.options().range(0, 0))) {
                String zone = rows.readStripeFooter(reader.getStripes().get(0)).getWriterTimezone();
                return Optional.of(TimeZone.getTimeZone(zone).toZoneId().normalized());
            }
        } catch (Exception e) {
            throw InputFile.failure(file.uri(), e);
        }
    }

    private static boolean hasTimestamp(TypeDescription type) {
        return type.getCategory() == TypeDescription.Category.TIMESTAMP
                || (type.getChildren() != null && type.getChildren().stream().anyMatch(OrcZone::hasTimestamp));
    }
}
