package io.sluice.cli;

import static java.util.stream.Collectors.joining;

import io.sluice.core.Json;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** Prints a report as a table, or as JSON. */
final class ReportOptions {
    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    <T> void print(List<T> records, List<String> header, Function<T, List<Object>> cells) {
        System.out.println(
                json
                        ? Json.write(records)
                        : table(header, records.stream().map(cells).toList()));
    }

    void print(Object record, String text) {
        System.out.println(json ? Json.write(record) : text);
    }

    /** A line that only the table gets. */
    void note(String text) {
        if (!json) {
            System.out.println(text);
        }
    }

    /** The first column is set to the left, and the others to the right. */
    static String table(List<String> header, List<List<Object>> rows) {
        List<List<String>> lines = Stream.concat(
                        Stream.of(header),
                        rows.stream()
                                .map(row ->
                                        row.stream().map(ReportOptions::cell).toList()))
                .toList();
        int[] widths = IntStream.range(0, header.size())
                .map(column -> lines.stream()
                        .mapToInt(line -> line.get(column).length())
                        .max()
                        .orElseThrow())
                .toArray();
        return lines.stream()
                .map(line -> IntStream.range(0, widths.length)
                        .mapToObj(column ->
                                ("%" + (column == 0 ? "-" : "") + widths[column] + "s").formatted(line.get(column)))
                        .collect(joining("   ")))
                .collect(joining("\n"));
    }

    private static String cell(Object value) {
        if (value instanceof Double number) {
            return String.format(Locale.ROOT, "%,.1f", number);
        }
        return value instanceof Number count ? String.format(Locale.ROOT, "%,d", count.longValue()) : value.toString();
    }
}
