package io.sluice.bridge;

import io.sluice.core.Json;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ClickHouseException;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.topology.Topology;
import io.sluice.core.type.DataType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Adds, lists and drops datasets. It reaches the sidecars only through SQL, so it needs no secret of theirs. */
public record Datasets(ClickHouse entry) {
    public List<ShardStatus> estimate(Dataset dataset) {
        return ask(BridgeRequest.Operation.ESTIMATE, views(dataset, "", ""));
    }

    /** Loads the dataset on every node, which also checks it, and then creates its views. Replaces an earlier one, and keeps its tenants. */
    public List<ShardStatus> add(Dataset dataset) {
        ViewSet own = views(dataset, "", "");
        List<ViewSet> all = Stream.concat(
                        Stream.of(own),
                        tenants(dataset.table()).stream()
                                .map(tenant -> views(dataset, tenant.tenant(), tenant.filter())))
                .toList();
        List<ClickHouse> nodes = nodesWith(dataset.table());
        all.forEach(views -> checkFree(nodes, views));
        ask(BridgeRequest.Operation.RELEASE, own);
        List<ShardStatus> loaded = all.stream()
                .map(views -> ask(BridgeRequest.Operation.LOAD, views))
                .toList()
                .get(0);
        all.forEach(views -> create(nodes, views));
        return loaded;
    }

    /** Creates views that see only the rows that meet the filter. Replaces those of a tenant with the same name. */
    public ViewSet addTenant(TableName table, String tenant, String filter) {
        if (tenant.isEmpty()) {
            throw new SluiceException("a tenant needs a name");
        }
        ViewSet views = views(require(table).dataset(), tenant, filter);
        List<ClickHouse> nodes = nodesWith(table);
        checkFree(nodes, views);
        ask(BridgeRequest.Operation.LOAD, views);
        create(nodes, views);
        return views;
    }

    public void dropTenant(TableName table, String tenant) {
        dropViews(tenants(table).stream()
                .filter(views -> views.tenant().equals(tenant))
                .findFirst()
                .orElseThrow(() -> new SluiceException(table + " has no tenant " + tenant)));
    }

    public List<ViewSet> list() {
        return entry
                .values(
                        "SELECT DISTINCT comment FROM system.tables WHERE engine = 'View' AND startsWith(comment, %s) ORDER BY comment"
                                .formatted(Sql.literal(ViewSet.MARK)))
                .stream()
                .map(Datasets::parse)
                .toList();
    }

    public ViewSet require(TableName table) {
        return list().stream()
                .filter(views ->
                        views.dataset().table().equals(table) && views.tenant().isEmpty())
                .findFirst()
                .orElseThrow(() ->
                        new SluiceException(table + " is not a dataset; `sluice dataset list` shows those that are"));
    }

    /** @param load whether to bring the sidecars up to date first */
    public List<ShardStatus> status(TableName table, boolean load) {
        return ask(load ? BridgeRequest.Operation.LOAD : BridgeRequest.Operation.STATUS, require(table));
    }

    /** Drops the views and frees the sidecars' memory. The table is not touched, and may be gone already. */
    public void drop(TableName table) {
        ViewSet own = require(table);
        tenants(table).forEach(this::dropViews);
        dropViews(own);
        ask(BridgeRequest.Operation.RELEASE, own);
    }

    private List<ViewSet> tenants(TableName table) {
        return list().stream()
                .filter(views ->
                        views.dataset().table().equals(table) && !views.tenant().isEmpty())
                .toList();
    }

    private ViewSet views(Dataset dataset, String tenant, String filter) {
        List<DatasetColumn> columns = DatasetColumn.of(entry, TableDefinition.read(entry, dataset.table()), dataset);
        return new ViewSet(
                dataset,
                tenant,
                filter,
                columns.get(0).column().type().name(),
                ((DataType.DateTimeType) columns.get(1).column().type()).zone());
    }

    private static void checkFree(List<ClickHouse> nodes, ViewSet views) {
        for (ClickHouse node : nodes) {
            taken(node, views).stream()
                    .filter(row -> !isOwn(row, views))
                    .findAny()
                    .ifPresent(row -> {
                        throw new SluiceException(row.text(0) + " exists at " + node.url()
                                + " and is not Sluice's view of this dataset; rename it first");
                    });
        }
    }

    private static void create(List<ClickHouse> nodes, ViewSet views) {
        String database = Sql.identifier(views.dataset().table().database()) + ".*";
        Parallel.forEach(nodes, node -> {
            boolean atomically = node.value("CHECK GRANT INSERT, CREATE TABLE, DROP TABLE ON " + database)
                    .equals("1");
            if (!atomically) {
                node.require("CREATE VIEW ON " + database);
            }
            views.createStatements(atomically).forEach(node::execute);
        });
    }

    private void dropViews(ViewSet views) {
        TableName table = views.dataset().table();
        for (ClickHouse node : TableDefinition.find(entry, table).isPresent() ? nodesWith(table) : List.of(entry)) {
            taken(node, views).stream()
                    .filter(row -> isOwn(row, views))
                    .forEach(row -> node.execute("DROP VIEW " + new TableName(table.database(), row.text(0)).sql()));
        }
    }

    /** The name and comment of whatever has one of the views' names. */
    private static List<ResultRow> taken(ClickHouse node, ViewSet views) {
        return node.query("SELECT name, comment FROM system.tables WHERE database = %s AND name IN %s"
                .formatted(
                        Sql.literal(views.dataset().table().database()),
                        Sql.literals(
                                views.names().stream().map(TableName::table).toList())));
    }

    private static boolean isOwn(ResultRow taken, ViewSet views) {
        return taken.text(1).startsWith(ViewSet.MARK)
                && parse(taken.text(1)).dataset().table().equals(views.dataset().table())
                && parse(taken.text(1)).tenant().equals(views.tenant());
    }

    private static ViewSet parse(String comment) {
        return Json.read(comment.substring(ViewSet.MARK.length()), ViewSet.class);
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

    private List<ShardStatus> ask(BridgeRequest.Operation operation, ViewSet views) {
        try {
            return entry.execute(BridgeRequest.commandSql(operation, views), ClickHouse::rows).stream()
                    .map(row -> Json.read(row.text(0), ShardStatus.class))
                    .toList();
        } catch (ClickHouseException e) {
            throw sidecarsOwn(e)
                    .orElseGet(() -> new SluiceException("ClickHouse cannot call its sidecar: " + e.getMessage(), e));
        }
    }

    /** A sidecar's refusal, without what the engine wraps round it. */
    public static Optional<SluiceException> sidecarsOwn(ClickHouseException failure) {
        Matcher quoted =
                Pattern.compile("body: '(.*)': \\(in file/uri", Pattern.DOTALL).matcher(failure.getMessage());
        return quoted.find() ? Optional.of(new SluiceException(quoted.group(1), failure)) : Optional.empty();
    }
}
