package io.sluice.core.load;

import static java.util.stream.Collectors.joining;

import io.sluice.core.Io;
import io.sluice.core.Json;
import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.HttpException;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.nativeformat.NativeReader;
import io.sluice.core.nativeformat.NativeWriter;
import io.sluice.core.part.PartLayout;
import io.sluice.core.plan.LoadPlan;
import io.sluice.core.plan.LoadSettings;
import io.sluice.core.plan.Planner;
import io.sluice.core.plan.RowKeys;
import io.sluice.core.protocol.Decision;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.protocol.Load;
import io.sluice.core.protocol.Mode;
import io.sluice.core.protocol.Names;
import io.sluice.core.protocol.Participant;
import io.sluice.core.protocol.Route;
import io.sluice.core.protocol.Share;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.sql.Tokens;
import io.sluice.core.stage.LoadLog;
import io.sluice.core.stage.Scratch;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.table.Flow;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.type.DataType.FloatType;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.StringVector;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * ATTACH trusts a part, so before parts are first committed to a server version and table definition, some of the
 * load's own rows go into two scratch tables, as parts of both kinds and by INSERT, and the engine compares them.
 */
final class SampleCheck {
    private static final int MAX_ROWS = 200;
    private static final int MAX_BYTES = 1 << 18;
    private static final int GRANULE_ROWS = 8;
    private static final int MAX_PARTITIONS = 3;
    private static final int MAX_COLUMNS_LOOKED_UP = 8;

    /** Raised when the part writer changes what it writes. */
    private static final int WRITER_VERSION = 2;

    private static final String SUBJECT = "sample";

    private final LoadSettings settings;
    private final LoadPlan plan;
    private final Load load;

    /** For each unchecked combination of server and table, a node that has it. */
    private final Map<String, Integer> unchecked = new ConcurrentHashMap<>();

    private final List<TableDefinition> tables;

    SampleCheck(LoadSettings settings, Planner planner) {
        this.settings = settings;
        this.plan = planner.plan();
        this.load = plan.load();
        this.tables = planner.tables();
        if (load.route() == Route.PARTS) {
            Parallel.forEach(IntStream.range(0, tables.size()).boxed().toList(), position -> {
                String key = Json.digest(List.of(
                        WRITER_VERSION,
                        node(position).value("SELECT version()"),
                        tables.get(position).shape()));
                unchecked.merge(key, position, Math::min);
            });
            unchecked
                    .keySet()
                    .removeIf(key -> !log().read(List.of(SUBJECT), "id = " + Sql.literal(key))
                            .isEmpty());
        }
    }

    /** Rows from all over the block, as Native. */
    static byte[] take(Block stored) {
        int count = (int) Math.max(
                1,
                Math.min(
                        Math.min(MAX_ROWS, stored.rows()),
                        MAX_BYTES / Math.max(1, stored.usedBytes() / stored.rows())));
        int[] rows = IntStream.range(0, count)
                .map(i -> (int) ((long) i * stored.rows() / count))
                .toArray();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Io.run(() -> NativeWriter.write(stored, rows, 0, count, out));
        return out.toByteArray();
    }

    boolean isDue() {
        return !unchecked.isEmpty();
    }

    /** What is wrong with the parts, if anything. */
    Optional<String> run(byte[] sample) {
        for (Map.Entry<String, Integer> due : unchecked.entrySet()) {
            Optional<String> fault = settings.access().retry().call(() -> compare(due.getValue(), sample));
            if (fault.isPresent()) {
                return fault.map(what -> "a sample written as parts differs from the same rows inserted: " + what);
            }
            log().add(SUBJECT, due.getKey(), load.run(), "PASSED", true);
        }
        return Optional.empty();
    }

    private Optional<String> compare(int position, byte[] sample) {
        Scratch scratch = new Scratch(node(position), load.workDatabase(), load.run());
        TableDefinition table = tables.get(position);
        // Short granules give the marks and the index something to do. A TTL could delete rows from one side first.
        Map<String, String> small = Map.of(
                "storage_policy",
                Sql.literal(table.storagePolicy()),
                "index_granularity",
                Integer.toString(GRANULE_ROWS),
                "fsync_after_insert",
                "0");
        String attempt = "c" + Names.newToken().substring(0, 8);
        TableName written = scratch.createLike(table, attempt + "a", small, false);
        TableName inserted = scratch.createLike(table, attempt + "b", small, false);
        try {
            Block rows = ofFewPartitions(scratch.node(), sample);
            String columns = rows.columns().stream()
                    .map(column -> Sql.identifier(column.name()))
                    .collect(joining(", "));
            for (boolean wide : List.of(true, false)) {
                scratch.node()
                        .with("optimize_on_insert", 1)
                        .insert(
                                "INSERT INTO " + inserted.sql() + " (" + columns + ")",
                                out -> NativeWriter.write(rows, out));
                loadParts(position, written, rows, plan.layout().with(GRANULE_ROWS, wide));
            }
            List<String> ofParts = probes(table, written, inserted);
            List<String> ofInsert = probes(table, inserted, inserted);
            return IntStream.range(0, ofParts.size())
                    .filter(i -> !scratch.node()
                            .query(ofParts.get(i))
                            .equals(scratch.node().query(ofInsert.get(i))))
                    .mapToObj(ofParts::get)
                    .findFirst();
        } catch (HttpException e) {
            if (e.isTransient() || e.status() == HttpException.FORBIDDEN) {
                throw e;
            }
            return Optional.of(e.getMessage());
        } finally {
            scratch.dropAll(attempt);
        }
    }

    private Block ofFewPartitions(ClickHouse node, byte[] sample) {
        Block all = Block.empty(plan.layout().columns());
        Io.run(() -> new NativeReader(new ByteArrayInputStream(sample), all).readRest());
        if (plan.keys().partition().isEmpty()) {
            return all;
        }
        StringVector partitions = (StringVector)
                new Evaluator(Evaluator.serverAt(node), plan.rules().scope())
                        .evaluate(List.of(RowKeys.distinguishing(plan.keys().partition())), all, all.rows())
                        .scalar(0);
        List<String> kept = IntStream.range(0, all.rows())
                .mapToObj(partitions::getString)
                .distinct()
                .limit(MAX_PARTITIONS)
                .toList();
        int[] rows = IntStream.range(0, all.rows())
                .filter(row -> kept.contains(partitions.getString(row)))
                .toArray();
        return all.gather(rows, 0, rows.length);
    }

    /** A load of its own, which needs no journal. */
    private void loadParts(int position, TableName table, Block rows, PartLayout layout) {
        String run = Names.newToken();
        String version = Flow.read(node(position), TableDefinition.read(node(position), table))
                .version();
        Load own = new Load(
                run,
                run,
                table,
                Route.PARTS,
                Mode.APPEND,
                load.workDatabase(),
                List.of(new Load.Member(load.nodes().get(position).node(), 0, version, List.of(), List.of())),
                false);
        LoadPlan single = new LoadPlan(
                own,
                layout,
                plan.rules(),
                plan.keys().unsharded(),
                plan.replacing(),
                plan.names(),
                plan.serverZone(),
                plan.checksNested());
        Participant receiver = settings.access().participant(own, 0);
        Uplink uplink = new DirectUplink(own, settings.access(), 0);
        receiver.begin();
        try (Shipper shipper = new Shipper(
                single, uplink, new Evaluator(uplink.server(0), plan.rules().scope()), new Spill(Path.of("."), 0))) {
            // A copy, since shipping uses it up; and as the last rows, none of which is spilled.
            shipper.ship(rows.gather(IntStream.range(0, rows.rows()).toArray(), 0, rows.rows()), true);
            receiver.prepare(Share.of(0, shipper.parts()));
            receiver.decide(Decision.toCommit("", shipper.parts()));
        } finally {
            receiver.finish(receiver.decide(Decision.ABORT), Doubt.UNKNOWN);
        }
    }

    /** Statements that read every value, follow the stored order, and use the primary and the min-max index. */
    private List<String> probes(TableDefinition table, TableName probed, TableName reference) {
        String content = table.columns().stream()
                .filter(ColumnDefinition::isStored)
                .map(column -> Sql.identifier(column.name()))
                .collect(joining(", ", "count(), sum(cityHash64(formatRow('RowBinary', ", ")))"));
        List<String> probes = new ArrayList<>(List.of(
                "SELECT _partition_id, %s FROM %s GROUP BY 1 ORDER BY 1".formatted(content, probed.sql()),
                "SELECT partition FROM system.parts WHERE active AND rows > 0 AND " + probed.matches("table")
                        + " ORDER BY 1",
                "CHECK TABLE " + probed.sql() + " SETTINGS check_query_single_value_result = 1"));
        if (!table.keys().sorting().isEmpty()) {
            // Adding zero makes -0 and 0, which tie, look alike.
            probes.add(
                    "SELECT _partition_id, _part_offset, replaceAll(formatRow('TSV', %s), '-0', '0') FROM %s ORDER BY 1, 2, 3"
                            .formatted(table.keys().sorting(), probed.sql()));
        }
        Set<String> keyed = Tokens.of(
                        table.keys().primary() + ", " + table.keys().partition())
                .names();
        plan.layout().columns().stream()
                .filter(column -> keyed.contains(column.name())
                        && column.type().isScalar()
                        && !(column.type().unwrapped() instanceof FloatType))
                .limit(MAX_COLUMNS_LOOKED_UP)
                .forEach(column -> probes.add(
                        "SELECT count() FROM %s WHERE %s IN (SELECT %2$s FROM %s WHERE cityHash64(toString(%2$s)) %% 3 != 0)"
                                .formatted(probed.sql(), Sql.identifier(column.name()), reference.sql())));
        return probes;
    }

    private ClickHouse node(int position) {
        return load.nodes().get(position).node().connect(settings.access().account());
    }

    private LoadLog log() {
        return new LoadLog(node(0), load.workDatabase());
    }
}
