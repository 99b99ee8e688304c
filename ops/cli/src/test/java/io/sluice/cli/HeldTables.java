package io.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sluice.cli.standin.Tables;
import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.sql.TableName;
import io.sluice.core.sql.Token;
import io.sluice.core.sql.Tokens;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TimeStampMicroTZVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.util.ValueVectorUtility;

/**
 * Tables that keep their rows, as text. Arrow is read by Arrow's own reader, with timestamps in +08:00 as Doris has them. A
 * partitioned table is so by its first column, in ranges of text or in lists.
 */
class HeldTables extends Tables {
    private static final Pattern ALTER = Pattern.compile(
            "ALTER TABLE (\\S+) (ADD|DROP|REPLACE) (TEMPORARY )?PARTITION (?:IF (?:NOT )?EXISTS )?(.*)");
    private static final Pattern SHOW = Pattern.compile("SHOW (TEMPORARY )?PARTITIONS FROM (.*)");

    private record Partition(int id, boolean temporary, String values, List<Map<String, String>> rows) {
        boolean holds(String key) {
            List<String> bounds = Tokens.of(values).list().stream()
                    .filter(token -> token.source().matches("['\"].*"))
                    .map(Token::value)
                    .toList();
            return values.isEmpty()
                    || (values.contains(" IN ")
                            ? bounds.contains(key)
                            : key.compareTo(bounds.get(0)) >= 0 && key.compareTo(bounds.get(1)) < 0);
        }
    }

    final List<String> statements = new CopyOnWriteArrayList<>();
    final List<Map<String, String>> requests = new CopyOnWriteArrayList<>();
    private final Map<TableName, Map<String, Partition>> partitions = new HashMap<>();
    private int ids;

    /**
     * @param partitioning as SHOW CREATE TABLE has it, with a partition on each line; or empty
     * @param columns with {@code |} between a column's parts
     */
    synchronized TableName create(String name, String partitioning, String... columns) {
        TableName table = new TableName("db", name);
        define(
                table,
                new Table(
                        Stream.of(columns)
                                .map(column -> Stream.of(column.split("\\|"))
                                        .map(part -> part.equals("-") ? null : part)
                                        .toList())
                                .toList(),
                        "CREATE TABLE x (\n) ENGINE=OLAP\n" + partitioning
                                + "\nDISTRIBUTED BY RANDOM BUCKETS 2\nPROPERTIES (\n\"replication_allocation\" = \"tag.location.default: 1\"\n)"));
        Map<String, Partition> own = new TreeMap<>();
        Pattern.compile("PARTITION (\\w+) (VALUES .*?)(,\n|\\)$)")
                .matcher(partitioning)
                .results()
                .forEach(found ->
                        own.put(found.group(1), new Partition(++ids, false, found.group(2), new ArrayList<>())));
        if (partitioning.isEmpty()) {
            own.put(name, new Partition(++ids, false, "", new ArrayList<>()));
        }
        partitions.put(table, own);
        return table;
    }

    /** Sorted, each with {@code |} between its values. */
    synchronized List<String> rows(TableName table) {
        return partitions.get(table).values().stream()
                .filter(partition -> !partition.temporary)
                .flatMap(partition -> partition.rows.stream())
                .map(row -> String.join("|", row.values()))
                .sorted()
                .toList();
    }

    synchronized long temporary(TableName table) {
        return partitions.get(table).values().stream()
                .filter(Partition::temporary)
                .count();
    }

    @Override
    public Received receive(TableName table, Map<String, String> headers, InputStream body) throws IOException {
        requests.add(headers);
        List<Map<String, String>> rows = decode(headers, body);
        List<Partition> homes = new ArrayList<>();
        List<String> wanted =
                List.of(headers.getOrDefault("temporary_partitions", "").split(",", -1));
        List<List<String>> columns = table(table).columns();
        synchronized (this) {
            for (Map<String, String> row : rows) {
                for (List<String> column : columns) {
                    if (column.get(1).equals("varchar(8)")
                            && row.get(column.get(0)).length() > 8) {
                        return new Received(
                                0,
                                "column_name[" + column.get(0) + "], the length of input is too long than schema",
                                () -> {});
                    }
                }
                Optional<Partition> home = partitions.get(table).entrySet().stream()
                        .filter(named -> headers.containsKey("temporary_partitions")
                                ? wanted.contains(named.getKey())
                                : !named.getValue().temporary)
                        .map(Map.Entry::getValue)
                        .filter(partition -> partition.values.isEmpty()
                                || partition.holds(row.get(columns.getFirst().getFirst())))
                        .findFirst();
                if (home.isEmpty()) {
                    return new Received(0, "no partition for this tuple", () -> {});
                }
                homes.add(home.get());
            }
        }
        return new Received(rows.size(), "", () -> {
            synchronized (this) {
                IntStream.range(0, rows.size()).forEach(i -> homes.get(i).rows.add(rows.get(i)));
            }
        });
    }

    @Override
    public synchronized Result run(String sql) {
        statements.add(sql);
        Matcher show = SHOW.matcher(sql);
        if (show.matches()) {
            return new Result(
                    List.of(
                            "PartitionName",
                            "PartitionId",
                            "DistributionKey",
                            "Buckets",
                            "ReplicaAllocation",
                            "StorageMedium"),
                    partitions.get(TableName.parse(show.group(2))).entrySet().stream()
                            .filter(named -> named.getValue().temporary == (show.group(1) != null))
                            .map(named -> List.of(
                                    named.getKey(), named.getValue().id, "id", 4, "tag.location.default: 1", "HDD"))
                            .toList());
        }
        Matcher alter = ALTER.matcher(sql);
        if (alter.matches()) {
            alter(
                    partitions.get(TableName.parse(alter.group(1))),
                    alter.group(2),
                    alter.group(3) != null,
                    Tokens.of(alter.group(4)));
            return Result.DONE;
        }
        return sql.matches("(?s)(CREATE|DROP) .*") && !sql.contains("`loads`") ? Result.DONE : super.run(sql);
    }

    private void alter(Map<String, Partition> table, String verb, boolean temporary, Tokens rest) {
        switch (verb) {
            case "DROP" -> table.remove(rest.get(0).value());
            case "ADD" -> {
                int open = rest.is(2, "IN") ? 3 : 2;
                String values =
                        rest.slice(1, open + rest.inside(open).size() + 2).toString();
                if (!table.containsKey(rest.get(0).value())
                        && table.values().stream()
                                .anyMatch(other -> other.temporary == temporary && other.values.equals(values))) {
                    throw new SluiceException("Range is intersected with another");
                }
                table.putIfAbsent(rest.get(0).value(), new Partition(++ids, temporary, values, new ArrayList<>()));
            }
            default -> {
                List<Tokens> old = rest.inside(0).split(",");
                List<Tokens> fresh = rest.inside(rest.keyword("PARTITION") + 1).split(",");
                if (!fresh.stream()
                        .allMatch(name -> table.containsKey(name.get(0).value()))) {
                    throw new SluiceException("Temp partition does not exist");
                }
                for (int i = 0; i < old.size(); i++) {
                    Partition filled = table.remove(fresh.get(i).get(0).value());
                    assertThat(table.put(
                                            old.get(i).get(0).value(),
                                            new Partition(filled.id, false, filled.values, filled.rows))
                                    .values)
                            .isEqualTo(filled.values);
                }
            }
        }
    }

    private static List<Map<String, String>> decode(Map<String, String> headers, InputStream body) throws IOException {
        byte[] bytes = body.readAllBytes();
        List<Map<String, String>> rows = new ArrayList<>();
        if ("arrow".equals(headers.get("format"))) {
            for (InputStream in = new ByteArrayInputStream(bytes); in.available() > 0; ) {
                readStream(in, rows);
            }
            return rows;
        }
        for (String line : new String(bytes, UTF_8).lines().toList()) {
            Map<String, String> row = new LinkedHashMap<>();
            if ("json".equals(headers.get("format"))) {
                Json.read(line, JsonNode.class)
                        .properties()
                        .forEach(field -> row.put(
                                field.getKey(),
                                field.getValue().isValueNode()
                                        ? field.getValue().asText()
                                        : field.getValue().toString()));
            } else {
                Iterator<String> values = List.of(line.split("\t", -1)).iterator();
                Tokens.of(headers.get("columns"))
                        .split(",")
                        .forEach(name -> row.put(name.get(0).value(), values.next()));
            }
            rows.add(row);
        }
        return rows;
    }

    private static void readStream(InputStream in, List<Map<String, String>> rows) throws IOException {
        try (RootAllocator memory = new RootAllocator();
                ArrowStreamReader reader = new ArrowStreamReader(in, memory)) {
            while (reader.loadNextBatch()) {
                VectorSchemaRoot batch = reader.getVectorSchemaRoot();
                ValueVectorUtility.validateFull(batch);
                for (int i = 0; i < batch.getRowCount(); i++) {
                    Map<String, String> row = new LinkedHashMap<>();
                    for (FieldVector column : batch.getFieldVectors()) {
                        row.put(column.getName(), text(column, i));
                    }
                    rows.add(row);
                }
            }
        }
    }

    private static String text(FieldVector column, int row) {
        return switch (column.isNull(row) ? null : column) {
            case null -> "null";
            case DateDayVector days -> LocalDate.ofEpochDay(days.get(row)).toString();
            case TimeStampMicroTZVector micros ->
                DateTimeFormatter.ISO_LOCAL_DATE_TIME
                        .format(Instant.EPOCH
                                .plus(micros.get(row), ChronoUnit.MICROS)
                                .atOffset(ZoneOffset.ofHours(8)))
                        .replace('T', ' ');
            default -> column.getObject(row).toString();
        };
    }
}
