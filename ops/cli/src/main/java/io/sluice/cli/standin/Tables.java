package io.sluice.cli.standin;

import io.sluice.core.SluiceException;
import io.sluice.core.bytes.Bytes;
import io.sluice.core.sql.TableName;
import io.sluice.core.sql.Token;
import io.sluice.core.sql.Tokens;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.RecordBatch;
import org.jspecify.annotations.Nullable;

/** What the stand-in holds. This one only counts rows; the tests extend it to read them. */
public class Tables {
    private static final Pattern NAMED = Pattern.compile("(DESCRIBE|SHOW CREATE TABLE) (.*)");
    private static final Pattern RECORD =
            Pattern.compile("INSERT INTO .* WITH LABEL `(\\w+)` VALUES \\('(\\w+)', .*", Pattern.DOTALL);

    /** @param columns each a name, a type, Yes or No for nullable, and perhaps a default and DESCRIBE's extras */
    public record Table(List<List<String>> columns, String definition) {}

    /** @param rejection the reason for a row that strict mode refuses, or empty */
    public record Received(long rows, String rejection, Runnable publication) {}

    /** A null stands for NULL. */
    public record Result(List<String> header, List<? extends List<? extends @Nullable Object>> rows) {
        public static final Result DONE = new Result(List.of(), List.of());
    }

    private final Map<TableName, Table> tables = new ConcurrentHashMap<>();
    private final Map<String, String> journal = new HashMap<>();
    private final Set<String> journalLabels = new HashSet<>();
    private final AtomicLong visibleRows = new AtomicLong();
    private boolean hasJournal;

    public final void define(TableName name, Table table) {
        tables.put(name, table);
    }

    public final Table table(TableName name) {
        return Optional.ofNullable(tables.get(name))
                .orElseThrow(() -> new SluiceException(
                        "Table [" + name.table() + "] does not exist in database [" + name.database() + "]."));
    }

    /** Since the last call. */
    public final long takeVisibleRows() {
        return visibleRows.getAndSet(0);
    }

    /** @param headers of the request, by their names in lower case */
    public Received receive(TableName table, Map<String, String> headers, InputStream body) throws IOException {
        long rows = "arrow".equals(headers.get("format")) ? arrowRows(body) : lines(body);
        return new Received(rows, "", () -> visibleRows.addAndGet(rows));
    }

    public synchronized Result run(String sql) {
        Matcher named = NAMED.matcher(sql);
        if (named.matches()) {
            Table table = table(TableName.parse(named.group(2)));
            return named.group(1).equals("DESCRIBE")
                    ? new Result(
                            List.of("Field", "Type", "Null", "Default", "Extra"),
                            table.columns.stream()
                                    .map(column -> Arrays.asList(Arrays.copyOf(column.toArray(), 5)))
                                    .toList())
                    : new Result(List.of("Create Table"), List.of(List.of(table.definition)));
        }
        if (sql.startsWith("SELECT @@time_zone")) {
            return new Result(List.of("zone"), List.of(List.of("Europe/Berlin")));
        }
        if (sql.contains("`loads`")) {
            return journal(sql);
        }
        if (sql.matches("(?i)(SET|CREATE DATABASE) .*")) {
            return Result.DONE;
        }
        throw new SluiceException("the stand-in does not know: " + sql);
    }

    private Result journal(String sql) {
        hasJournal |= sql.startsWith("CREATE TABLE");
        if (!hasJournal) {
            throw new SluiceException("Database [sluice] does not exist.");
        }
        List<String> texts = Tokens.of(sql).list().stream()
                .filter(token -> token.kind() == Token.Kind.STRING)
                .map(Token::value)
                .toList();
        Matcher record = RECORD.matcher(sql);
        if (record.matches()) {
            if (!journalLabels.add(record.group(1))) {
                throw new SluiceException("Label [" + record.group(1) + "] has already been used");
            }
            journal.put(record.group(2), texts.getLast());
        }
        return sql.startsWith("SELECT")
                ? new Result(
                        List.of("record"),
                        Stream.ofNullable(journal.get(texts.getFirst()))
                                .map(List::of)
                                .toList())
                : Result.DONE;
    }

    private static long arrowRows(InputStream in) throws IOException {
        long rows = 0;
        byte[] discarded = new byte[1 << 16];
        for (byte[] prefix = in.readNBytes(8); prefix.length == 8; prefix = in.readNBytes(8)) {
            if (Bytes.getInt(prefix, 4) > 0) {
                Message message = Message.getRootAsMessage(ByteBuffer.wrap(in.readNBytes(Bytes.getInt(prefix, 4))));
                rows += message.bodyLength() == 0 ? 0 : ((RecordBatch) message.header(new RecordBatch())).length();
                DataInputStream body = new DataInputStream(in);
                for (long left = message.bodyLength(); left > 0; left -= discarded.length) {
                    body.readFully(discarded, 0, (int) Math.min(left, discarded.length));
                }
            }
        }
        return rows;
    }

    private static long lines(InputStream in) throws IOException {
        byte[] buffer = new byte[1 << 16];
        long lines = 0;
        byte last = '\n';
        for (int length = in.read(buffer); length > 0; length = in.read(buffer)) {
            for (int i = 0; i < length; i++) {
                lines += buffer[i] == '\n' ? 1 : 0;
            }
            last = buffer[length - 1];
        }
        return last == '\n' ? lines : lines + 1;
    }
}
