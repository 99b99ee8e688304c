package io.sluice.cli.doris;

import io.sluice.audience.Catalog;
import io.sluice.audience.Export;
import io.sluice.audience.Space;
import io.sluice.core.SluiceException;
import io.sluice.core.commit.Access;
import io.sluice.core.load.RowSink;
import io.sluice.core.plan.ColumnNames;
import io.sluice.core.sql.TableName;
import io.sluice.core.value.ValueWriter;
import io.sluice.doris.Doris;
import io.sluice.doris.Frontend;
import io.sluice.doris.load.DorisLoad;
import io.sluice.doris.load.DorisSettings;
import io.sluice.doris.load.OneTask;
import io.sluice.doris.model.TagTables;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Copies tags and audiences from ClickHouse to Doris. */
public record TagCopy(Space space, Doris doris, TagTables tables, Access access, String workDatabase) {
    /** The ids go first, so that every number in a bitmap has one. Returns how many there are. */
    public long run(Collection<Catalog.Entry> entries, int replicas) {
        try (Frontend frontend = new Frontend(doris, access.patience())) {
            tables.statements(replicas).forEach(frontend::execute);
        }
        Export export = new Export(space);
        long ids = load(tables.ids(), false, Map.of(), sink -> {
            List<ValueWriter> row = writers(sink, "number", "id");
            export.ids((bucket, position, id) -> {
                row.get(0).addLong(TagTables.number(bucket, position));
                row.get(1).addText(id, 0, id.length);
                sink.rowsAdded(1);
            });
        });
        var _ = load(tables.bitmaps(), true, TagTables.DERIVED, sink -> {
            List<ValueWriter> row = writers(sink, "name", "value", "users");
            for (Catalog.Entry entry : entries) {
                AtomicBoolean any = new AtomicBoolean();
                BiConsumer<byte[], String> add = (value, users) -> {
                    row.get(0).addText(entry.name());
                    row.get(1).addText(value, 0, value.length);
                    row.get(2).addText(users);
                    sink.rowsAdded(1);
                    any.set(true);
                };
                export.bitmaps(entry, (value, bucket, roaring) -> add.accept(value, TagTables.bitmap(bucket, roaring)));
                if (!any.get()) {
                    // An overwrite replaces only the partitions that it has rows for.
                    add.accept(new byte[0], TagTables.NOBODY);
                }
            }
        });
        return ids;
    }

    private long load(TableName table, boolean overwrites, Map<String, String> derived, Consumer<RowSink> rows) {
        try (DorisLoad load = new DorisLoad(new DorisSettings(
                doris,
                table,
                "",
                overwrites,
                access,
                workDatabase,
                ColumnNames.AS_THEY_ARE,
                derived,
                Optional.empty(),
                DorisSettings.Forgotten.STOP,
                0))) {
            return load.run(new OneTask(rows)).commit().rows();
        }
    }

    private static List<ValueWriter> writers(RowSink sink, String... names) {
        if (sink.inputs().count() != names.length) {
            throw new SluiceException("the table in Doris has other columns than " + List.of(names));
        }
        return Stream.of(names)
                .map(name -> sink.inputs().writer(sink.inputs().matcher().require(name)))
                .toList();
    }
}
