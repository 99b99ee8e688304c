package io.sluice.core.stage;

import static java.util.stream.Collectors.joining;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ClickHouseException;
import io.sluice.core.client.Http;
import io.sluice.core.client.HttpException;
import io.sluice.core.protocol.Load;
import io.sluice.core.protocol.Names;
import io.sluice.core.protocol.Participant;
import io.sluice.core.protocol.Shipment;
import io.sluice.core.protocol.StagedPart;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.table.TableDefinition;
import java.util.List;

/** The insert route, which needs nothing on the node but SQL. Each upload is a scratch table. */
public final class InsertLoad extends NodeLoad implements Participant {
    private static final String UPLOAD = "u";

    public InsertLoad(Load load, int position, ClickHouse node) {
        super(load, position, new SqlRecords(new Scratch(node, load.workDatabase(), load.run())), node);
    }

    @Override
    public void begin() {
        var unused = unchangedFlow();
        new LoadLog(node, load.workDatabase()).create();
    }

    @Override
    public StagedPart upload(Shipment content, Http.BodyWriter body) {
        String upload = Names.newToken();
        TableDefinition table = TableDefinition.read(node, load.table());
        TableName own = scratch.createLike(table, UPLOAD + upload);
        try {
            String columns = table.columns().stream()
                    .filter(ColumnDefinition::isStored)
                    .map(column -> Sql.identifier(column.name()))
                    .collect(joining(", "));
            node.with("optimize_on_insert", 0)
                    .with("input_format_native_allow_types_conversion", 1)
                    .insert("INSERT INTO " + own.sql() + " (" + columns + ")", body);
            checkTakesUploads();
        } catch (HttpException e) {
            if (e instanceof ClickHouseException || !e.isTransient()) {
                scratch.drop(own);
            }
            throw e;
        }
        // The engine has named the partition, which the sender cannot do for every key.
        List<TablePart> parts = TablePart.list(node, own);
        if (parts.isEmpty()) {
            throw new HttpException(HttpException.DAMAGED, "the rows did not arrive in " + own);
        }
        return new StagedPart(
                new Shipment(
                        position,
                        parts.get(0).partitionId(),
                        content.rows(),
                        content.replaced(),
                        content.repeatsKeys()),
                upload,
                parts.stream().mapToLong(TablePart::bytes).sum());
    }

    @Override
    protected void gather(List<StagedPart> parts, TableName stage) {
        for (StagedPart part : parts) {
            node.execute("ALTER TABLE " + stage.sql() + " ATTACH PARTITION ALL FROM "
                    + scratch.name(UPLOAD + part.upload()).sql());
        }
    }

    @Override
    protected void cleanUp() {
        scratch.dropAll("");
    }
}
