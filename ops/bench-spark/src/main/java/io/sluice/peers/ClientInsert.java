package io.sluice.peers;

import com.clickhouse.client.api.Client;
import com.clickhouse.client.api.insert.InsertSettings;
import com.clickhouse.data.ClickHouseFormat;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.load.ColumnInputs;
import io.sluice.core.nativeformat.NativeWriter;
import io.sluice.core.plan.LoadPlan;
import io.sluice.core.sql.Sql;
import io.sluice.core.vector.Block;
import io.sluice.spark.row.RowCopier;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.spark.api.java.function.VoidFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/**
 * Inserts rows through ClickHouse's Java client, as fast as it goes: a million at a time, in the format that costs the
 * server least. The values are converted by Sluice's own code, so that only the way into the table differs.
 */
record ClientInsert(ClickHouse server, String table, LoadPlan plan, StructType schema)
        implements VoidFunction<Iterator<InternalRow>> {
    private static final int BATCH_ROWS = 1_000_000;
    private static final int BLOCK_ROWS = 20_000;

    @Override
    public void call(Iterator<InternalRow> rows) throws InterruptedException, ExecutionException {
        ColumnInputs inputs = new ColumnInputs(plan);
        RowCopier copier = new RowCopier(inputs, schema, Map.of());
        Block given = inputs.block().select(Set.of(schema.fieldNames()));
        List<String> columns = given.columns().stream()
                .map(column -> Sql.identifier(column.name()))
                .toList();
        try (Client client = new Client.Builder()
                .addEndpoint(server.url())
                .setUsername(server.account().user())
                .setPassword(server.account().password())
                .setSocketTimeout(10, ChronoUnit.MINUTES)
                .build()) {
            while (rows.hasNext()) {
                client.insert(
                                table,
                                columns,
                                out -> {
                                    for (int sent = 0; sent < BATCH_ROWS && rows.hasNext(); sent += BLOCK_ROWS) {
                                        for (int count = 0; count < BLOCK_ROWS && rows.hasNext(); ) {
                                            count += copier.add(rows.next());
                                        }
                                        NativeWriter.write(given, out);
                                        inputs.block().clear();
                                    }
                                },
                                ClickHouseFormat.Native,
                                new InsertSettings()
                                        .serverSetting("async_insert", "0")
                                        .serverSetting("max_partitions_per_insert_block", "0"))
                        .get()
                        .close();
            }
        }
    }
}
