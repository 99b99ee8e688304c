package io.sluice.core.move;

import io.sluice.core.Json;
import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.protocol.Names;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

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
    private static final Pattern KEPT = Pattern.compile("finished_mutations_to_keep = '?(\\d+)");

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

    /** The statements are plain, since the engine takes longer to analyse an expression than to read these tables. */
    public static Mark read(ClickHouse node, TableName table, String partition) {
        CompletableFuture<List<Part>> listing = Parallel.start(() -> withPatches(node, table, partition));
        CompletableFuture<List<Mutation>> history = Parallel.start(() -> Mutation.list(node, table, partition));
        List<ResultRow> found = fresh(node)
                .query(
                        "SELECT uuid, create_table_query, toUnixTimestamp(now()), getMergeTreeSetting('finished_mutations_to_keep') FROM system.tables WHERE "
                                + table.matches("name"));
        if (found.isEmpty()) {
            return new Mark("", "", 0, List.of(), 0, List.of(), false);
        }
        ResultRow own = found.get(0);
        List<Part> parts = Parallel.await(listing);
        List<Mutation> mutations = Parallel.await(history);
        Matcher setting = KEPT.matcher(own.text(1));
        long kept = setting.find() ? Long.parseLong(setting.group(1)) : own.number(3);
        return new Mark(
                own.text(0),
                Json.digest(own.text(1)),
                own.number(2),
                parts.stream().filter(part -> !isPatch(part)).toList(),
                parts.stream()
                        .filter(Mark::isPatch)
                        .mapToLong(Part::version)
                        .max()
                        .orElse(0),
                mutations,
                kept > 0 && mutations.size() >= kept);
    }

    /** Only the {@link #parts}. */
    public static List<Part> parts(ClickHouse node, TableName table, String partition) {
        return withPatches(node, table, partition).stream()
                .filter(part -> !isPatch(part))
                .toList();
    }

    /** Earlier parts under their present names, unless a merge or a mutation has changed one. */
    public static Optional<List<Part>> current(List<Part> parts, List<Part> earlier) {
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

    static ClickHouse fresh(ClickHouse node) {
        return node.with("use_query_cache", 0).with("max_threads", 1);
    }

    private static List<Part> withPatches(ClickHouse node, TableName table, String partition) {
        return fresh(node)
                .query(
                        "SELECT name, hash_of_all_files, uuid, disk_name, path, min_block_number, max_block_number, data_version, bytes_on_disk, rows FROM system.parts WHERE active AND %s AND match(partition_id, %s)"
                                .formatted(
                                        table.matches("table"),
                                        Sql.literal("^(patch-[^-]+-)?" + Names.partitionId(partition) + "$")))
                .stream()
                .filter(row -> row.number(9) > 0)
                .map(row -> new Part(
                        row.text(0),
                        row.text(1),
                        row.text(2),
                        row.text(3),
                        row.text(4),
                        row.number(5),
                        row.number(6),
                        row.number(7),
                        row.number(8)))
                .sorted(Comparator.comparingLong(Part::first))
                .toList();
    }

    private static boolean isPatch(Part part) {
        return part.name().startsWith("patch-");
    }

    /** The id of the latest. */
    public long lastMutation() {
        return mutations.isEmpty() ? -1 : mutations.get(mutations.size() - 1).id();
    }
}
