package io.sluice.doris.rows;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.type.DataType.DateTimeType;
import io.sluice.core.type.DataType.DateType;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.ScalarVector;
import io.sluice.core.vector.StringVector;
import io.sluice.doris.DorisSql;
import io.sluice.doris.table.Partitioning;
import io.sluice.doris.table.Partitioning.Partition;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the partitions that rows belong to, including those that an automatic table does not have yet. */
public final class PartitionFinder implements Batches.Reader {
    public static final int MAX_PARTITIONS = 2000;

    private final Partitioning table;
    private final Set<Partition> found = new HashSet<>();
    /** By their lower ends. */
    private final NavigableMap<long[], Range> ranges = new TreeMap<>(Arrays::compare);

    private final Map<List<Object>, Partition> listed = new HashMap<>();
    private List<Cells> key = List.of();

    private record Range(long[] since, long[] until, Partition partition) {
        boolean holds(long[] point) {
            return Arrays.compare(since, point) <= 0 && Arrays.compare(point, until) < 0;
        }
    }

    public PartitionFinder(Partitioning table) {
        this.table = table;
    }

    public Set<Partition> found() {
        return found;
    }

    @Override
    public void read(List<Cells> columns, int rows) {
        if (key.isEmpty()) {
            key = table.columns().stream().map(name -> column(columns, name)).toList();
            table.partitions().forEach(this::index);
        }
        long[] point = new long[key.size()];
        Range last = null;
        for (int row = 0; row < rows; row++) {
            if (table.byRange()) {
                for (int i = 0; i < point.length; i++) {
                    point[i] = key.get(i).number(row);
                }
                if (last == null || !last.holds(point) || key.get(0).isNull(row)) {
                    last = rangeOf(point, row);
                    found.add(last.partition);
                }
            } else if (row == 0 || differsFromPrevious(row)) {
                found.add(listOf(row));
            }
            if (found.size() > MAX_PARTITIONS) {
                throw new SluiceException("an overwrite replaces at most " + MAX_PARTITIONS + " partitions");
            }
        }
    }

    private static Cells column(List<Cells> columns, String name) {
        return columns.stream()
                .filter(cells -> cells.name.equalsIgnoreCase(name)
                        && !(cells.values instanceof FixedVector fixed && fixed.widthBytes() > 8))
                .findFirst()
                .orElseThrow(() -> new SluiceException(
                        "an overwrite needs the partition column " + name + " in the input, and not as a LARGEINT"));
    }

    private void index(Partition partition) {
        List<List<Object>> keys = partition.keys().stream()
                .map(texts -> IntStream.range(0, texts.size())
                        .mapToObj(i -> value(key.get(i), texts.get(i)))
                        .toList())
                .toList();
        if (table.byRange()) {
            List<long[]> ends = keys.stream()
                    .map(end -> end.stream().mapToLong(value -> (Long) value).toArray())
                    .toList();
            ranges.put(ends.get(0), new Range(ends.get(0), ends.get(1), partition));
        } else {
            (keys.isEmpty() ? List.of(List.of()) : keys).forEach(entry -> listed.put(entry, partition));
        }
    }

    /** A number as the column holds it, or else the text. */
    private static Object value(Cells column, String text) {
        if (text.equals(Partitioning.NULL) || column.values instanceof StringVector) {
            return text;
        }
        if (text.equals(Partitioning.MAX_VALUE)) {
            return Long.MAX_VALUE;
        }
        if (column.type instanceof DateType) {
            return time(text).toLocalDate().toEpochDay();
        }
        if (column.type instanceof DateTimeType) {
            long perSecond = column.ticksPerSecond();
            Instant shown = time(text).toInstant(ZoneOffset.UTC);
            return shown.getEpochSecond() * perSecond + shown.getNano() * perSecond / 1_000_000_000;
        }
        return text.equalsIgnoreCase("true") ? 1L : text.equalsIgnoreCase("false") ? 0L : Long.parseLong(text);
    }

    private static LocalDateTime time(String text) {
        return text.contains(" ")
                ? LocalDateTime.parse(text.replace(' ', 'T'))
                : LocalDate.parse(text).atStartOfDay();
    }

    private Range rangeOf(long[] point, int row) {
        if (key.stream().anyMatch(column -> column.isNull(row))) {
            throw homeless(row);
        }
        Map.Entry<long[], Range> below = ranges.floorEntry(point);
        if (below != null && below.getValue().holds(point)) {
            return below.getValue();
        }
        if (!table.automatic()) {
            throw homeless(row);
        }
        index(newRange(time(key.get(0).text(row)), row));
        return requireNonNull(ranges.floorEntry(point)).getValue();
    }

    private Partition newRange(LocalDateTime time, int row) {
        LocalDateTime day = time.truncatedTo(ChronoUnit.DAYS);
        LocalDateTime since = switch (table.unit()) {
            case "hour" -> time.truncatedTo(ChronoUnit.HOURS);
            case "day" -> day;
            case "week" -> day.with(DayOfWeek.MONDAY);
            case "month" -> day.withDayOfMonth(1);
            case "quarter" -> day.with(IsoFields.DAY_OF_QUARTER, 1);
            case "year" -> day.withDayOfYear(1);
            default -> throw homeless(row);
        };
        LocalDateTime until = table.unit().equals("quarter")
                ? since.plusMonths(3)
                : since.plus(1, ChronoUnit.valueOf(table.unit().toUpperCase(Locale.ROOT) + "S"));
        List<String> ends = Stream.of(since, until)
                .map(end -> key.get(0).type instanceof DateType
                        ? end.toLocalDate().toString()
                        : end.toString().replace('T', ' ') + ":00")
                .toList();
        return new Partition(
                "p" + since.toString().replaceAll("\\D", "") + "00",
                "VALUES [('%s'), ('%s'))".formatted(ends.get(0), ends.get(1)),
                ends.stream().map(List::of).toList());
    }

    private boolean differsFromPrevious(int row) {
        return key.stream()
                .anyMatch(column -> column.isNull(row) != column.isNull(row - 1)
                        || ((ScalarVector) column.values).compare(row, row - 1) != 0);
    }

    private Partition listOf(int row) {
        List<String> texts = texts(row);
        Partition known = listed.getOrDefault(
                IntStream.range(0, texts.size())
                        .mapToObj(i -> value(key.get(i), texts.get(i)))
                        .toList(),
                listed.get(List.of()));
        if (known != null) {
            return known;
        }
        if (!table.automatic()) {
            throw homeless(row);
        }
        Partition added = new Partition("p" + Json.digest(texts), "VALUES IN (" + tuple(row) + ")", List.of(texts));
        index(added);
        return added;
    }

    private List<String> texts(int row) {
        return key.stream()
                .map(column -> column.isNull(row) ? Partitioning.NULL : column.text(row))
                .toList();
    }

    private String tuple(int row) {
        return texts(row).stream()
                .map(text -> text.equals(Partitioning.NULL) ? "NULL" : DorisSql.literal(text))
                .collect(joining(", ", "(", ")"));
    }

    private SluiceException homeless(int row) {
        return new SluiceException(
                "the table has no partition for a row with " + String.join(", ", table.columns()) + " = " + tuple(row));
    }
}
