package io.sluice.doris.model;

import static java.util.stream.Collectors.joining;

import io.sluice.core.SluiceException;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.doris.DorisSql;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * An aggregate-key table for watching experiments, with two rollups and a view of rates.
 *
 * @param group the arm of the experiment
 * @param time the input's column, which is cut to the {@code grain}
 * @param filters the dimensions that most queries have a condition on
 * @param user the input's column of which {@code uv} counts the different values
 * @param rates for each name, a measure, a slash and another
 * @param replicas 0 for Doris's default
 */
public record ExperimentModel(
        TableName table,
        Field experiment,
        Field group,
        String time,
        Grain grain,
        List<Field> filters,
        List<Field> dimensions,
        List<Field> sums,
        String user,
        Distinct distinct,
        Map<String, String> rates,
        int buckets,
        int replicas) {
    private static final String PV = "pv";
    private static final String UV = "uv";

    public enum Grain {
        MINUTE,
        HOUR,
        DAY
    }

    public enum Distinct {
        /** About 1% off, for any kind of id. */
        HLL,
        /** Exact, for ids that are integers from 0 up. */
        BITMAP
    }

    public ExperimentModel {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        Stream.of(
                        Stream.of(time, PV, UV),
                        Stream.of(List.of(experiment, group), filters, dimensions, sums)
                                .flatMap(List::stream)
                                .map(Field::name),
                        rates.keySet().stream())
                .flatMap(stream -> stream)
                .filter(name -> !names.add(name))
                .findFirst()
                .ifPresent(name -> {
                    throw new SluiceException("the model has two columns named " + name);
                });
        if (!sums.stream().allMatch(Field::isNumber)
                || Stream.of(List.of(experiment, group), filters, dimensions)
                        .flatMap(List::stream)
                        .anyMatch(key -> key.type().equals("DOUBLE"))) {
            throw new SluiceException("a sum must be a number, and a dimension cannot be a double");
        }
        if (buckets < 1 || replicas < 0) {
            throw new SluiceException("a table has at least one bucket and one replica");
        }
    }

    public List<String> statements() {
        return List.of(createTable(), createView());
    }

    /** For a load's {@code --derive}. */
    public Map<String, String> derived() {
        Map<String, String> derived = new LinkedHashMap<>();
        derived.put(
                time,
                "date_trunc(CAST(%s AS DATETIME), '%s')"
                        .formatted(DorisSql.identifier(time), grain.name().toLowerCase(Locale.ROOT)));
        derived.put(PV, "1");
        derived.put(
                UV,
                (distinct == Distinct.HLL ? "hll_hash(" : "to_bitmap_with_check(") + DorisSql.identifier(user) + ")");
        return derived;
    }

    private String createTable() {
        // The prefix index has a key's first 36 bytes and ends at its first VARCHAR, so those go after what is fixed.
        List<Field> filtered = indexed(Stream.concat(Stream.of(experiment, timeField(), group), filters.stream()));
        List<Field> keys = Stream.concat(filtered.stream(), dimensions.stream()).toList();
        String columns = Stream.of(
                        keys.stream()
                                .map(key -> key.sql() + " " + key.type()
                                        + (key.equals(experiment) || key.equals(timeField()) ? " NOT NULL" : " NULL")),
                        sums.stream().map(sum -> sum.sql() + " " + sum.type() + " SUM NULL"),
                        Stream.of("`pv` BIGINT SUM NOT NULL", "`uv` %s %1$s_UNION NOT NULL".formatted(distinct)))
                .flatMap(stream -> stream)
                .collect(joining(",\n    "));
        return """
                CREATE TABLE %s (
                    %s
                )
                AGGREGATE KEY (%s)
                AUTO PARTITION BY RANGE (date_trunc(%s, 'day')) ()
                DISTRIBUTED BY HASH (%s) BUCKETS %d
                ROLLUP (
                    `by_group` (%s),
                    `by_time` (%s)
                )%s""".formatted(
                DorisSql.table(table),
                columns,
                names(keys),
                timeField().sql(),
                experiment.sql(),
                buckets,
                rollup(indexed(Stream.of(experiment, timeField(), group))),
                rollup(indexed(Stream.concat(Stream.of(timeField(), experiment, group), filters.stream()))),
                replicas == 0 ? "" : "\nPROPERTIES " + DorisSql.properties(Map.of("replication_num", replicas)));
    }

    private String createView() {
        String keys = names(List.of(experiment, group, timeField()));
        Stream<String> totals = measures().map(name -> total(name) + " AS " + DorisSql.identifier(name));
        Stream<String> ratios = rates.entrySet().stream()
                .map(rate -> ratio(rate.getValue()) + " AS " + DorisSql.identifier(rate.getKey()));
        return "CREATE VIEW %s AS\nSELECT\n    %s,\n    %s\nFROM %s\nGROUP BY %2$s"
                .formatted(
                        DorisSql.table(new TableName(table.database(), table.table() + "_rates")),
                        keys,
                        Stream.concat(totals, ratios).collect(joining(",\n    ")),
                        DorisSql.table(table));
    }

    private String ratio(String text) {
        List<String> sides = Stream.of(text.split("/", -1)).map(String::strip).toList();
        if (sides.size() != 2 || !measures().toList().containsAll(sides)) {
            throw new SluiceException("a rate is one of " + measures().toList()
                    + " over another, such as clicks/pv, not " + Sql.literal(text));
        }
        return "CAST(%s AS DOUBLE) / nullif(%s, 0)".formatted(total(sides.get(0)), total(sides.get(1)));
    }

    private String total(String measure) {
        String function =
                !measure.equals(UV) ? "sum" : distinct == Distinct.HLL ? "hll_union_agg" : "bitmap_union_count";
        return function + "(" + DorisSql.identifier(measure) + ")";
    }

    private Stream<String> measures() {
        return Stream.concat(sums.stream().map(Field::name), Stream.of(PV, UV));
    }

    private Field timeField() {
        return new Field(time, "DATETIME");
    }

    private String rollup(List<Field> keys) {
        return names(keys) + ", " + DorisSql.identifiers(measures().toList());
    }

    private static List<Field> indexed(Stream<Field> keys) {
        return keys.sorted(Comparator.comparing(Field::isVarchar)).toList();
    }

    private static String names(List<Field> fields) {
        return fields.stream().map(Field::sql).collect(joining(", "));
    }
}
