package io.sluice.core.move;

import static java.util.stream.Collectors.groupingBy;

import io.sluice.core.Json;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One partition of a node's table, and the table's mutations, at about one moment.
 *
 * @param definition a digest of the table's statement; empty if there is no table
 * @param second the node's clock
 * @param parts the active ones that have rows, oldest first
 * @param lastPatch the version of the latest lightweight UPDATE in the partition
 * @param mutations oldest first
 * @param trimmed whether the node may have forgotten older mutations
 */
public record Mark(
        String uuid,
        String definition,
        long second,
        List<Part> parts,
        long lastPatch,
        List<Mutation> mutations,
        boolean trimmed) {
    /** @param version the last mutation that it has had, or else its first block */
    public record Part(
            String name,
            String hash,
            String uuid,
            String disk,
            String path,
            long first,
            long last,
            long version,
            long bytes) {
        public boolean covers(Part other) {
            return first <= other.first && last >= other.last;
        }

        public boolean hasFilesOf(Part other) {
            return first == other.first && last == other.last && hash.equals(other.hash);
        }
    }

    public static Mark read(ClickHouse node, TableName table, String partition) {
        String sql = """
            SELECT 'part', name, hash_of_all_files, toString(uuid), disk_name, path, min_block_number, max_block_number, toInt64(data_version), bytes_on_disk
                FROM system.parts WHERE %1$s AND active AND rows > 0
                AND (partition_id = %3$s OR (startsWith(partition_id, 'patch-') AND endsWith(partition_id, concat('-', %3$s))))
            UNION ALL SELECT 'mutation', toJSONString(groupArray(hex(command))), '', '', '', '', toInt64(extract(mutation_id, '[0-9]+')),
                any(block_numbers.number[arrayFirstIndex(id -> id = '' OR id = %3$s, block_numbers.partition_id)]), toInt64(any(create_time)), 0
                FROM system.mutations WHERE %1$s GROUP BY mutation_id
            UNION ALL SELECT 'table', toString(uuid), create_table_query, '', '', '', toInt64(now()),
                toInt64OrDefault(extract(engine_full, 'finished_mutations_to_keep = ([0-9]+)'), toInt64(getMergeTreeSetting('finished_mutations_to_keep'))), 0, 0
                FROM system.tables WHERE %2$s""".formatted(table.matches("table"), table.matches("name"), Sql.literal(partition));
        Map<String, List<ResultRow>> rows = node.with("use_query_cache", 0).with("max_threads", 1).query(sql).stream()
                .collect(groupingBy(row -> row.text(1).startsWith("patch-") ? "patch" : row.text(0)));
        if (!rows.containsKey("table")) {
            return new Mark("", "", 0, List.of(), 0, List.of(), false);
        }
        ResultRow own = rows.get("table").get(0);
        List<Mutation> mutations = rows.getOrDefault("mutation", List.of()).stream()
                .map(row -> new Mutation(row.number(6), row.number(7), row.number(8), Mutation.commands(row.texts(1))))
                .sorted(Comparator.comparingLong(Mutation::id))
                .toList();
        return new Mark(
                own.text(1),
                Json.digest(own.text(2)),
                own.number(6),
                rows.getOrDefault("part", List.of()).stream()
                        .map(row -> new Part(
                                row.text(1),
                                row.text(2),
                                row.text(3),
                                row.text(4),
                                row.text(5),
                                row.number(6),
                                row.number(7),
                                row.number(8),
                                row.number(9)))
                        .sorted(Comparator.comparingLong(Part::first))
                        .toList(),
                rows.getOrDefault("patch", List.of()).stream()
                        .mapToLong(row -> row.number(8))
                        .max()
                        .orElse(0),
                mutations,
                own.number(7) > 0 && mutations.size() >= own.number(7));
    }

    /** These parts under their present names, unless a merge or a mutation has changed one. */
    public Optional<List<Part>> current(List<Part> earlier) {
        List<Part> found = parts.stream()
                .filter(part -> earlier.stream().anyMatch(part::hasFilesOf))
                .toList();
        return found.size() == earlier.size() ? Optional.of(found) : Optional.empty();
    }

    /** A mutation that one of these parts has yet to get. */
    public Optional<Mutation> pendingOn(List<Part> some) {
        return mutations.stream()
                .filter(mutation -> some.stream().anyMatch(part -> part.version() < mutation.block()))
                .findFirst();
    }

    /** The mutations that change rows and came after an earlier mark. */
    public List<Mutation> since(Mark earlier) {
        return mutations.stream()
                .filter(mutation -> mutation.id() > earlier.lastMutation()
                        && !mutation.commands().isEmpty())
                .toList();
    }

    /** Whether {@link #since} may lack some. */
    public boolean hasForgottenSince(Mark earlier) {
        return trimmed && mutations.get(0).id() > earlier.lastMutation();
    }

    /** What has happened since an earlier mark that a part which was away then would have missed, mutations apart. */
    public Optional<String> upheavalSince(Mark earlier) {
        if (lastPatch > earlier.lastPatch) {
            return Optional.of("had a lightweight UPDATE");
        }

        if (!earlier.parts.isEmpty()
                && parts.stream().noneMatch(part -> earlier.parts.stream().anyMatch(part::covers))) {
            return Optional.of("was dropped, emptied or replaced");
        }
        return Optional.empty();
    }

    public Mark without(List<Part> gone) {
        return new Mark(
                uuid,
                definition,
                second,
                parts.stream()
                        .filter(part -> gone.stream().noneMatch(part::hasFilesOf))
                        .toList(),
                lastPatch,
                mutations,
                trimmed);
    }

    /** This mark for rows that have had the mutations of another, of which only the last one's id is kept. */
    public Mark caughtUpWith(Mark other) {
        return new Mark(
                uuid,
                definition,
                second,
                parts,
                lastPatch,
                List.of(new Mutation(other.lastMutation(), 0, 0, List.of())),
                false);
    }

    private long lastMutation() {
        return mutations.isEmpty() ? -1 : mutations.get(mutations.size() - 1).id();
    }
}
