package io.sluice.peers;

import com.clickhouse.client.api.Client;
import com.clickhouse.client.api.insert.InsertSettings;
import com.clickhouse.data.ClickHouseFormat;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.client.ClickHouse;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.concurrent.ExecutionException;
import org.apache.spark.api.java.function.VoidFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.unsafe.types.UTF8String;

/** Inserts the reference table's rows through ClickHouse's Java client, as fast as it goes: RowBinary written by hand. */
record ClientInsert(ClickHouse server, String table) implements VoidFunction<Iterator<InternalRow>> {
    private static final int BATCH_ROWS = 1_000_000;
    private static final int WRITE_BYTES = 1 << 18;

    @Override
    public void call(Iterator<InternalRow> rows) throws InterruptedException, ExecutionException {
        try (Client client = new Client.Builder()
                .addEndpoint(server.url())
                .setUsername(server.account().user())
                .setPassword(server.account().password())
                .setSocketTimeout(10, ChronoUnit.MINUTES)
                .build()) {
            while (rows.hasNext()) {
                InsertSettings settings = new InsertSettings().serverSetting("async_insert", "0");
                client.insert(table, out -> writeBatch(rows, out), ClickHouseFormat.RowBinary, settings)
                        .get()
                        .close();
            }
        }
    }

    private static void writeBatch(Iterator<InternalRow> rows, OutputStream out) throws IOException {
        ByteSink buffer = new ByteSink();
        for (int count = 0; count < BATCH_ROWS && rows.hasNext(); count++) {
            writeRow(rows.next(), buffer);
            if (buffer.size() >= WRITE_BYTES) {
                out.write(buffer.array(), 0, buffer.size());
                buffer.clear();
            }
        }
        out.write(buffer.array(), 0, buffer.size());
    }

    private static void writeRow(InternalRow row, ByteSink out) {
        out.writeNumber(row.getLong(0), 4);
        out.writeLong(row.getDecimal(1, 20, 0).toLong());
        out.writeNumber(row.getLong(2) / 1_000_000, 4);
        for (int field = 3; field <= 6; field++) {
            writeString(row.getUTF8String(field), out);
        }
        out.writeLong(row.getDecimal(7, 20, 0).toLong());
        out.writeNumber(row.getLong(8), 4);
        out.writeByte(row.isNullAt(9) ? 1 : 0);
        if (!row.isNullAt(9)) {
            out.writeLong(row.getDecimal(9, 18, 2).toUnscaledLong());
        }
        writeString(row.getUTF8String(10), out);
        MapData properties = row.getMap(11);
        out.writeVarint(properties.numElements());
        for (int i = 0; i < properties.numElements(); i++) {
            writeString(properties.keyArray().getUTF8String(i), out);
            writeString(properties.valueArray().getUTF8String(i), out);
        }
    }

    private static void writeString(UTF8String text, ByteSink out) {
        out.writeVarint(text.numBytes());
        text.writeTo(ByteBuffer.wrap(out.reserve(text.numBytes()), out.size(), text.numBytes()));
        out.advance(text.numBytes());
    }
}
