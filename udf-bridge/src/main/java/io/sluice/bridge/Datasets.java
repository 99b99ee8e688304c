package io.sluice.bridge;

import io.sluice.analysis.FunnelQuery;
import io.sluice.core.Json;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ClickHouseException;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.topology.Topology;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Adds, lists and drops datasets. It reaches the sidecars only through SQL, so it needs no secret of theirs. */
public record Datasets(ClickHouse entry) {
    private static final String MARK = "Sluice dataset ";

    /** Loads the dataset on every shard, which also checks it, and then creates its views. Replaces an earlier one. */
    public List<ShardStatus> add(Dataset dataset) {
        TableName view = dataset.funnelView();
        List<ClickHouse> nodes = nodesWith(dataset.table());
        for (ClickHouse node : nodes) {
            if (TableDefinition.find(node, view).isPresent() && find(node, view).isEmpty()) {
                throw new SluiceException(view + " exists at " + node.url() + " and is not Sluice's; rename it first");
            }
        }
        List<ShardStatus> loaded = ask(BridgeRequest.Operation.STATUS, dataset);
        String create = "CREATE OR REPLACE VIEW %s DEFINER = CURRENT_USER SQL SECURITY DEFINER AS (%s) COMMENT %s"
                .formatted(
                        view.sql(),
                        BridgeRequest.viewSql(
                                BridgeRequest.Operation.FUNNEL, dataset, FunnelQuery.ARGUMENTS, FunnelRow.STRUCTURE),
                        Sql.literal(MARK + Json.write(dataset)));
        Parallel.forEach(nodes, node -> node.execute(create));
        return loaded;
    }

    public List<Dataset> list() {
        return select(entry, "1");
    }

    public List<ShardStatus> status(TableName table) {
        return ask(BridgeRequest.Operation.STATUS, require(table));
    }

    /** Drops the views and frees the sidecars' memory. The table is not touched, and may be gone already. */
    public void drop(TableName table) {
        Dataset dataset = require(table);
        boolean tableExists = TableDefinition.find(entry, table).isPresent();
        for (ClickHouse node : tableExists ? nodesWith(table) : List.of(entry)) {
            if (find(node, dataset.funnelView()).isPresent()) {
                node.execute("DROP VIEW " + dataset.funnelView().sql());
            }
        }
        ask(BridgeRequest.Operation.RELEASE, dataset);
    }

    private Dataset require(TableName table) {
        return list().stream()
                .filter(dataset -> dataset.table().equals(table))
                .findFirst()
                .orElseThrow(() ->
                        new SluiceException(table + " is not a dataset; `sluice dataset list` shows those that are"));
    }

    /** Every node that a query on the table could arrive at. */
    private List<ClickHouse> nodesWith(TableName table) {
        Topology topology = Topology.discover(entry, table);
        Map<String, ClickHouse> nodes = new LinkedHashMap<>();
        topology.nodes().forEach(node -> nodes.put(node.identity(), entry.at(node.httpUrl())));
        nodes.putIfAbsent(topology.table().nodeIdentity(), entry);
        return nodes.values().stream()
                .filter(node -> TableDefinition.find(node, table).isPresent())
                .toList();
    }

    private List<ShardStatus> ask(BridgeRequest.Operation operation, Dataset dataset) {
        try {
            return entry.execute(BridgeRequest.commandSql(operation, dataset), ClickHouse::rows).stream()
                    .map(row -> new ShardStatus(row.text(0), row.number(1), row.number(2), row.number(3)))
                    .toList();
        } catch (ClickHouseException e) {
            throw new SluiceException(sidecarMessage(e), e);
        }
    }

    private static String sidecarMessage(ClickHouseException failure) {
        Matcher quoted =
                Pattern.compile("body: '(.*)': \\(in file/uri", Pattern.DOTALL).matcher(failure.getMessage());
        return quoted.find() ? quoted.group(1) : "ClickHouse cannot call its sidecar: " + failure.getMessage();
    }

    private static Optional<Dataset> find(ClickHouse node, TableName view) {
        return select(node, view.matches("name")).stream().findFirst();
    }

    private static List<Dataset> select(ClickHouse node, String condition) {
        return node
                .query(
                        "SELECT comment FROM system.tables WHERE engine = 'View' AND startsWith(comment, %s) AND %s ORDER BY database, name"
                                .formatted(Sql.literal(MARK), condition))
                .stream()
                .map(row -> Json.read(row.text(0).substring(MARK.length()), Dataset.class))
                .toList();
    }
}
