package io.sluice.spark.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import io.sluice.command.CsvDialect;
import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import io.sluice.core.load.ColumnInputs;
import io.sluice.core.load.RowSink;
import io.sluice.core.value.ValueException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Loads one CSV file. An empty field without quotes has no value; with quotes it is the empty text. */
public final class CsvFile {
    private static final int MAX_HEAD_CHARS = 1 << 20;

    private final RowSink task;
    private final ColumnInputs inputs;

    public CsvFile(RowSink task) {
        this.task = task;
        this.inputs = task.inputs();
    }

    public void load(InputStream bytes) throws IOException {
        BufferedReader text = new BufferedReader(new InputStreamReader(bytes, UTF_8.newDecoder()));
        try {
            String head = peek(text);
            if (head.isBlank()) {
                return;
            }
            CsvDialect dialect = CsvDialect.find(
                    head.lines().limit(CsvDialect.MAX_TITLE_LINES + 1).toList(), inputs.matcher()::find);
            for (int line = 0; line <= dialect.titleLines(); line++) {
                text.readLine();
            }
            loadRows(dialect, text);
        } catch (CharacterCodingException e) {
            throw notUtf8(e);
        } catch (UncheckedIOException e) {
            throw e.getCause() instanceof CharacterCodingException ? notUtf8(e) : e;
        }
    }

    /** The start of the text, without a byte order mark, which is also skipped in the reader. */
    private static String peek(BufferedReader text) throws IOException {
        CsvDialect.skipByteOrderMark(text);
        text.mark(MAX_HEAD_CHARS + 1);
        StringBuilder head = new StringBuilder();
        for (int lines = 0, c;
                head.length() < MAX_HEAD_CHARS
                        && (lines <= CsvDialect.MAX_TITLE_LINES
                                || head.toString().isBlank())
                        && (c = text.read()) >= 0; ) {
            head.append((char) c);
            lines += c == '\n' ? 1 : 0;
        }
        text.reset();
        return head.toString();
    }

    private void loadRows(CsvDialect dialect, BufferedReader text) {
        List<String> header = dialect.header();
        int[] named = IntStream.range(0, header.size())
                .filter(field -> !header.get(field).isBlank())
                .toArray();
        int[] fields = Arrays.stream(inputs.matcher()
                        .sources(Arrays.stream(named).mapToObj(header::get).toList()))
                .map(source -> source < 0 ? -1 : named[source])
                .toArray();
        Fields row = new Fields(dialect.isSpaced());
        try {
            for (Fields same : dialect.reader().build(row, text)) {
                if (same.filled > 0 && !(header.size() > 1 && same.isBlankLine())) {
                    checkShape(same, named, header.size());
                    add(same, fields);
                }
            }
        } catch (HttpException fromServer) {
            throw fromServer;
        } catch (SluiceException e) {
            throw new SluiceException("line " + (row.line() + dialect.titleLines() + 1) + ": " + e.getMessage(), e);
        } catch (CsvParseException e) {
            throw new SluiceException(
                    "near line " + (row.line() + dialect.titleLines() + 1) + ": "
                            + Objects.requireNonNullElse(e.getCause(), e).getMessage(),
                    e);
        }
    }

    private static void checkShape(Fields row, int[] named, int headerFields) {
        int used = 0;
        for (int field : named) {
            used += field < row.values.size() && row.values.get(field) != null ? 1 : 0;
        }
        if (row.values.size() <= named[named.length - 1]
                || row.values.size() > headerFields + 1
                || (used < row.filled)) {
            throw new SluiceException(
                    "the row has " + row.values.size() + " fields, and the header names " + named.length);
        }
    }

    private void add(Fields row, int[] fields) {
        int column = 0;
        try {
            for (; column < fields.length; column++) {
                String value = fields[column] < 0 ? null : row.values.get(fields[column]);
                if (fields[column] < 0) {
                    inputs.omit(column);
                } else if (value == null) {
                    inputs.addEmpty(column);
                } else if (value.equals("\\N") && !row.quoted.get(fields[column])) {
                    inputs.writer(column).addNull();
                } else {
                    inputs.writer(column).addText(value);
                }
            }
        } catch (ValueException e) {
            throw inputs.failure(column, e);
        }
        task.rowsAdded(1);
    }

    private static SluiceException notUtf8(Exception cause) {
        return new SluiceException("the text is not UTF-8; save it as that", cause);
    }

    /** The current row; null stands for a field with no value. */
    private static final class Fields extends AbstractBaseCsvCallbackHandler<Fields> {
        final List<@Nullable String> values = new ArrayList<>();
        final BitSet quoted = new BitSet();
        int filled;
        private final boolean spaced;

        Fields(boolean spaced) {
            this.spaced = spaced;
        }

        boolean isBlankLine() {
            return values.size() == 1 && Objects.toString(values.get(0), "").isBlank();
        }

        @Override
        protected void handleBegin(long line) {
            values.clear();
            filled = 0;
        }

        @Override
        protected void handleField(int index, char[] buffer, int offset, int length, boolean inQuotes) {
            int space = spaced && index > 0 && !inQuotes && length > 0 && buffer[offset] == ' ' ? 1 : 0;
            boolean hasValue = length > space || inQuotes;
            values.add(hasValue ? new String(buffer, offset + space, length - space) : null);
            quoted.set(index, inQuotes);
            filled += hasValue ? 1 : 0;
        }

        @Override
        protected Fields buildRecord() {
            return this;
        }

        long line() {
            return getStartingLineNumber();
        }
    }
}
