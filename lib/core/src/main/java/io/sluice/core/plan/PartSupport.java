package io.sluice.core.plan;

import static java.util.stream.Collectors.toSet;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.part.Codec;
import io.sluice.core.part.PartFiles;
import io.sluice.core.part.PartLayout;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.table.Disk;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.FloatType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds why a table's parts cannot be written outside the engine, if there is a reason. */
final class PartSupport {
    /** Leaves room in a file name for the suffixes of nested streams. */
    private static final int MAX_ESCAPED_NAME = 200;

    private static final long USUAL_WIDE_BYTES = 10 << 20;

    private PartSupport() {}

    static Optional<String> obstacle(ClickHouse node, TableDefinition table, RowKeys keys) {
        List<String> found = new ArrayList<>();
        table.columns().stream()
                .filter(ColumnDefinition::isStored)
                .forEach(column -> obstacle(table, column).ifPresent(found::add));
        if (!keys.unsortable().isEmpty()) {
            found.add("the key " + keys.unsortable() + ", whose type only the engine can place");
        }
        if (table.engine().startsWith("Shared") || Disk.choose(node, table).isEmpty()) {
            found.add("no plain local disk for new parts");
        }
        Map.of("index_granularity_bytes", "0", "default_compression_codec", ".*AES.*")
                .forEach((setting, unsupported) -> {
                    if (table.setting(node, setting).matches(unsupported)) {
                        found.add(setting + " = " + table.setting(node, setting));
                    }
                });
        return found.stream().findFirst().map(what -> table.name() + " has " + what);
    }

    static PartLayout layout(ClickHouse node, TableDefinition table) {
        List<ColumnDefinition> stored =
                table.columns().stream().filter(ColumnDefinition::isStored).toList();
        Codec defaultCodec = Codec.parse(table.setting(node, "default_compression_codec"), Codec.LZ4);
        return new PartLayout(
                stored.stream().map(ColumnDefinition::carrier).toList(),
                stored.stream().map(ColumnDefinition::typeName).toList(),
                stored.stream()
                        .map(column -> Codec.parse(column.codec(), defaultCodec))
                        .toList(),
                defaultCodec,
                stored.stream()
                        .filter(ColumnDefinition::inPartitionKey)
                        .map(ColumnDefinition::name)
                        .collect(toSet()),
                (int) Math.min(Integer.MAX_VALUE, Long.parseLong(table.setting(node, "index_granularity"))),
                Long.parseLong(table.setting(node, "index_granularity_bytes")),
                minWideBytes(table.setting(node, "min_bytes_for_wide_part")));
    }

    /** The setting may have a unit, or be beyond a long. Any table takes both kinds of part. */
    private static long minWideBytes(String setting) {
        return setting.matches("\\d{1,18}") ? Long.parseLong(setting) : USUAL_WIDE_BYTES;
    }

    private static Optional<String> obstacle(TableDefinition table, ColumnDefinition column) {
        DataType type = column.carrier().type();
        String what = "the column " + column.name();
        if (!DataType.canStore(column.typeName())) {
            return Optional.of(what + " of type " + column.typeName());
        }
        if (column.inPartitionKey() && (!type.isScalar() || type.unwrapped() instanceof FloatType)) {
            return Optional.of(what + " of type " + column.typeName() + " in its partition key");
        }
        if (column.codec().toUpperCase(Locale.ROOT).contains("AES")) {
            return Optional.of(what + ", which is encrypted");
        }
        if (column.carrier().nestedGroup().isPresent() && !sharesOffsets(table)) {
            return Optional.of(what + " with share_nested_offsets = 0");
        }
        return Optional.of(what + ", whose name is very long")
                .filter(unused -> PartFiles.escape(column.name()).length() > MAX_ESCAPED_NAME);
    }

    static boolean sharesOffsets(TableDefinition table) {
        return table.clause()
                .setting("share_nested_offsets")
                .filter(Set.of("0", "false")::contains)
                .isEmpty();
    }
}
