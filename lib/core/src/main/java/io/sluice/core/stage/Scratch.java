package io.sluice.core.stage;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.Disk;
import io.sluice.core.table.TableDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One run's tables in the work database. Their names start with the run. None is ever replicated. */
public record Scratch(ClickHouse node, String database, String run) {
    private static final Map<String, String> SETTINGS = Map.ofEntries(
            Map.entry("assign_part_uuids", "1"),
            Map.entry("max_bytes_to_merge_at_max_space_in_pool", "0"),
            Map.entry("max_number_of_merges_with_ttl_in_pool", "0"),
            Map.entry("number_of_free_entries_in_pool_to_execute_mutation", "0"),
            Map.entry("materialize_ttl_recalculate_only", "1"),
            Map.entry("non_replicated_deduplication_window", "0"),
            Map.entry("parts_to_delay_insert", "1000000"),
            Map.entry("parts_to_throw_insert", "1000000"),
            Map.entry("old_parts_lifetime", "0"),
            Map.entry("fsync_after_insert", "1"),
            Map.entry("min_rows_to_fsync_after_merge", "1"),
            // Block numbers of a scratch table mean nothing in the target.
            Map.entry("enable_block_number_column", "0"),
            Map.entry("enable_block_offset_column", "0"));

    /** Whatever the user's profile says, statements wait, run once and leave rows as they are. */
    public Scratch {
        node = node.with("max_table_size_to_drop", 0)
                .with("max_partition_size_to_drop", 0)
                .with("async_insert", 0)
                .with("max_insert_threads", 1)
                .with("max_partitions_per_insert_block", 0)
                .with("materialized_views_ignore_errors", 0)
                .with("insert_allow_materialized_columns", 1)
                .with("session_timezone", "")
                .with("final", 0)
                .with("mutations_sync", 1)
                .with("alter_sync", 1)
                .with("replace_running_query", 0)
                .with("allow_suspicious_low_cardinality_types", 1)
                .with("max_query_size", 1 << 28);
    }

    public TableName name(String suffix) {
        return new TableName(database, run + "_" + suffix);
    }

    /** An empty table that takes the same parts, on the same disks. Merges run in it only when asked for. */
    public TableName createLike(TableDefinition table, String suffix) {
        return createLike(table, suffix, Map.of("storage_policy", Sql.literal(table.storagePolicy())), true);
    }

    /**
     * As {@link #createLike}, held to one disk so that its parts can be linked and renamed there.
     *
     * @param settings further ones
     */
    public TableName createOn(Disk disk, TableDefinition table, String suffix, Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(settings);
        all.putAll(
                table.dataPaths().size() == 1
                        ? Map.of("storage_policy", Sql.literal(table.storagePolicy()))
                        : Map.of("disk", Sql.literal(disk.name())));
        return createLike(table, suffix, all, true);
    }

    /** A table's own directory on a disk. */
    public String directoryOf(TableName table, Disk disk) {
        return Disk.directoryOf(TableDefinition.read(node, table), disk.path())
                .orElseThrow(() -> NodeLoad.conflict(table + " does not lie on the disk " + disk.name()));
    }

    /** @param settings at least a disk or a storage policy */
    public TableName createLike(TableDefinition table, String suffix, Map<String, String> settings, boolean withTtl) {
        Map<String, String> all = new HashMap<>(SETTINGS);

        all.putAll(settings);
        node.execute("CREATE TABLE %s AS %s ENGINE = %s"
                .formatted(
                        name(suffix).sql(), table.name().sql(), table.clause().forScratch(all, withTtl)));
        return name(suffix);
    }

    /** The suffixes of the tables whose suffix starts so. */
    List<String> list(String prefix) {
        return node
                .values(
                        "SELECT name FROM system.tables WHERE database = %s AND startsWith(name, %s) ORDER BY engine != 'MaterializedView', length(name) DESC, name DESC"
                                .formatted(
                                        Sql.literal(database),
                                        Sql.literal(name(prefix).table())))
                .stream()
                .map(name -> name.substring(run.length() + 1))
                .toList();
    }

    public void drop(TableName table) {
        node.execute("DROP TABLE IF EXISTS " + table.sql() + " SYNC");
    }

    public void dropAll(String prefix) {
        list(prefix).forEach(suffix -> drop(name(suffix)));
    }
}
