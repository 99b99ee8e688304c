package io.sluice.doris.routine;

import io.sluice.core.SluiceException;
import io.sluice.core.plan.ColumnNames;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.doris.DorisSql;
import io.sluice.doris.Frontend;
import io.sluice.doris.table.Mapping;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A job that drops no row in silence: a bad one fails its batch and pauses the job.
 *
 * @param start {@code beginning}, {@code end}, or a time in Doris's zone
 * @param fields of a CSV message, in order; empty for JSON
 * @param keys of a JSON message, that only derived columns read
 * @param kafka the consumer's further properties
 */
public record NewJob(
        String name,
        TableName table,
        String brokers,
        String topic,
        String start,
        List<String> fields,
        String separator,
        List<String> keys,
        Map<String, String> kafka) {
    private static final Pattern SECRET = Pattern.compile("(?i)password|secret|jaas|token|key");
    private static final String MASK = "***";

    public void create(Frontend frontend, Mapping mapping) {
        try {
            frontend.execute(statement(mapping, UnaryOperator.identity()));
        } catch (SluiceException e) {
            // Doris's errors can quote the statement.
            String message = e.getMessage();
            for (Map.Entry<String, String> property : kafka.entrySet()) {
                String value = property.getValue();
                if (SECRET.matcher(property.getKey()).find() && !value.isEmpty()) {
                    message = message.replace(DorisSql.literal(value), MASK).replace(value, MASK);
                }
            }
            throw new SluiceException(message);
        }
    }

    /** Without passwords. */
    public String shown(Mapping mapping) {
        return statement(mapping, secret -> MASK);
    }

    @Override
    public String toString() {
        return name;
    }

    private String statement(Mapping mapping, UnaryOperator<String> secrets) {
        Map<String, Object> job = new HashMap<>(Batching.DEFAULT.properties());
        job.putAll(Map.of(
                "strict_mode",
                true,
                "max_filter_ratio",
                0,
                "max_error_number",
                0,
                "format",
                fields.isEmpty() ? "json" : "csv"));
        if (!fields.isEmpty()) {
            job.put("enclose", "\"");
        }
        Map<String, String> source = new HashMap<>();
        kafka.forEach((key, value) ->
                source.put("property." + key, SECRET.matcher(key).find() ? secrets.apply(value) : value));
        source.putAll(
                Map.of("kafka_broker_list", brokers, "kafka_topic", topic, "property.kafka_default_offsets", offset()));
        return "CREATE ROUTINE LOAD %s ON %s\n%sCOLUMNS (%s)\nPROPERTIES %s\nFROM KAFKA %s"
                .formatted(
                        DorisSql.table(new TableName(table.database(), name)),
                        DorisSql.identifier(table.table()),
                        fields.isEmpty() ? "" : "COLUMNS TERMINATED BY " + DorisSql.literal(separator) + ",\n",
                        mapping.columns(fields.isEmpty() ? checkedKeys(mapping) : checkedFields(mapping)),
                        DorisSql.properties(job),
                        DorisSql.properties(source));
    }

    /** A misspelt key would be NULL in every message. */
    private List<String> checkedKeys(Mapping mapping) {
        mapping.furtherNames().stream()
                .filter(name -> !keys.contains(name))
                .findFirst()
                .ifPresent(name -> {
                    throw new SluiceException(
                            "an expression reads %s, which is no column of %s; if the messages have that key, add --keys %1$s"
                                    .formatted(name, table));
                });
        return mapping.names();
    }

    /** Doris would drop a field whose name it does not know, and leave the column NULL. */
    private List<String> checkedFields(Mapping mapping) {
        List<String> named = fields.stream().filter(field -> !field.equals("_")).toList();
        var unused =
                mapping.inputs(ColumnNames.AS_THEY_ARE, "UTC", "").matcher().sources(named);
        return IntStream.range(0, fields.size())
                .mapToObj(i -> fields.get(i).equals("_")
                        ? "sluice_skipped_" + i
                        : fields.get(i).strip())
                .toList();
    }

    private String offset() {
        if (start.matches("(?i)beginning|end")) {
            return "OFFSET_" + start.toUpperCase(Locale.ROOT);
        }
        try {
            return LocalDateTime.parse(start.length() > 10 ? start.replace(' ', 'T') : start + "T00:00")
                    .format(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss"));
        } catch (DateTimeParseException e) {
            throw new SluiceException(
                    "the start is beginning, end or a time such as '2026-03-02 14:30:00', not " + Sql.literal(start));
        }
    }
}
