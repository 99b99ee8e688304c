package io.sluice.command;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import io.sluice.core.SluiceException;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;
import java.util.function.ToIntFunction;

/**
 * How a CSV file is laid out, found from the table's column names: the header is the line and the separator that
 * name the most of them.
 *
 * @param titleLines the lines above the header
 */
public record CsvDialect(char separator, int titleLines, List<String> header) {
    public static final int MAX_TITLE_LINES = 50;

    private static final char[] SEPARATORS = {',', ';', '\t', '|'};

    public static CsvDialect find(List<String> firstLines, ToIntFunction<String> columns) {
        CsvDialect best = null;
        long bestKnown = 0;
        for (int line = 0; line < firstLines.size(); line++) {
            for (char separator : SEPARATORS) {
                List<String> cells = cells(firstLines.get(line), separator);
                long known = cells.stream()
                        .mapToInt(columns)
                        .filter(column -> column >= 0)
                        .distinct()
                        .count();
                if (known > bestKnown) {
                    best = new CsvDialect(separator, line, cells);
                    bestKnown = known;
                }
            }
        }
        if (best == null) {
            throw new SluiceException("found no header: none of the first lines names a column of the table");
        }
        for (int line = 0; line < best.titleLines; line++) {
            long filled = filled(cells(firstLines.get(line), best.separator));
            if (filled > 0 && filled >= filled(best.header)) {
                throw new SluiceException(
                        "line " + (line + 1) + " looks like data, but the header is on line " + (best.titleLines + 1));
            }
        }
        return best;
    }

    public static void skipByteOrderMark(BufferedReader text) throws IOException {
        text.mark(1);
        if (text.read() != '\uFEFF') {
            text.reset();
        }
    }

    /** Whether a space belongs to the separator, as in {@code a, b}. */
    public boolean isSpaced() {
        return header.stream().skip(1).allMatch(name -> name.startsWith(" "));
    }

    public CsvReader.CsvReaderBuilder reader() {
        return reader(separator);
    }

    private static CsvReader.CsvReaderBuilder reader(char separator) {
        return CsvReader.builder()
                .fieldSeparator(separator)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .allowUnclosedQuote(false)
                .trimWhitespacesAroundQuotes(true);
    }

    private static List<String> cells(String line, char separator) {
        try {
            return reader(separator).ofCsvRecord(line).stream()
                    .flatMap(record -> record.getFields().stream())
                    .toList();
        } catch (CsvParseException notThisSeparator) {
            return List.of();
        }
    }

    private static long filled(List<String> cells) {
        return cells.stream().filter(cell -> !cell.isBlank()).count();
    }
}
