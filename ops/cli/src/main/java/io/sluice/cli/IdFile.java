package io.sluice.cli;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import io.sluice.audience.Members;
import io.sluice.audience.Space;
import io.sluice.command.CsvDialect;
import io.sluice.core.SluiceException;
import io.sluice.core.value.ValueException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a file of ids: one on each line, or a named column of a CSV file. */
final class IdFile {
    /** A first line that can only be a header. */
    private static final Pattern HEADER =
            Pattern.compile("(?i)(user|customer|member|account|device|person)?[ _]?(u?u?id|ids)");

    private IdFile() {}

    /** @param column null for a file that has nothing but ids */
    static Members read(Path file, @Nullable String column, Space space) {
        Members members = new Members(space);
        try {
            List<String> head;
            try (Stream<String> lines = Files.lines(file)) {
                head = lines.limit(CsvDialect.MAX_TITLE_LINES + 1)
                        .map(line -> line.replace("\uFEFF", ""))
                        .toList();
            }
            String name = column != null
                    ? column
                    : head.stream()
                            .map(line -> line.replace("\"", "").strip())
                            .filter(line -> !line.isEmpty())
                            .limit(1)
                            .filter(HEADER.asMatchPredicate())
                            .findFirst()
                            .orElse(null);
            CsvDialect dialect = name == null ? null : find(head, name);
            int field = dialect == null
                    ? 0
                    : dialect.header().stream()
                            .map(cell -> cell.strip().equalsIgnoreCase(name))
                            .toList()
                            .indexOf(true);
            try (CsvReader<CsvRecord> rows = (dialect == null
                            ? CsvReader.builder()
                                    .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                                    .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                            : dialect.reader())
                    .ofCsvRecord(withoutMark(file))) {
                for (CsvRecord row : rows) {
                    if ((dialect == null || row.getStartingLineNumber() > dialect.titleLines() + 1)
                            && !row.getFields().stream().allMatch(String::isBlank)) {
                        add(members, row, field, dialect != null);
                    }
                }
            }
            return members;
        } catch (IOException | UncheckedIOException | CsvParseException e) {
            throw new SluiceException(
                    e instanceof NoSuchFileException
                            ? "there is no file " + file
                            : "cannot read " + file + " as UTF-8 text with an id on each line: " + e.getMessage(),
                    e);
        }
    }

    private static CsvDialect find(List<String> head, String name) {
        if (head.stream().noneMatch(line -> line.toLowerCase(Locale.ROOT).contains(name.toLowerCase(Locale.ROOT)))) {
            throw new SluiceException("none of the file's first lines names the column " + name);
        }
        return CsvDialect.find(head, cell -> cell.strip().equalsIgnoreCase(name) ? 0 : -1);
    }

    private static BufferedReader withoutMark(Path file) throws IOException {
        BufferedReader text = Files.newBufferedReader(file);
        CsvDialect.skipByteOrderMark(text);
        return text;
    }

    private static void add(Members members, CsvRecord row, int field, boolean hasHeader) {
        String place = "line " + row.getStartingLineNumber() + ": ";
        String hint = hasHeader ? "" : "; for a file with a header or several columns, give --column";
        if (field >= row.getFieldCount() || row.getField(field).isBlank()) {
            throw new SluiceException(place + "the id is empty");
        }
        if (!hasHeader && (row.getFieldCount() > 1 || row.getField(0).matches("(?s).*[;\t].*"))) {
            throw new SluiceException(place + "it has several fields" + hint);
        }
        try {
            members.add(row.getField(field).strip());
        } catch (ValueException e) {
            throw new SluiceException(place + e.getMessage() + hint, e);
        }
    }
}
