package io.sluice.core.table;

import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A table on one node with all that an INSERT into it feeds: its materialized views, their targets, and theirs. */
public record Flow(List<TableDefinition> tables, List<View> views) {
    /**
     * @param reads a table, or another view
     * @param target a position among the tables
     */
    public record View(TableName name, TableName reads, int target, String select) {}

    public static Flow read(ClickHouse node, TableDefinition table) {
        Flow flow = new Flow(new ArrayList<>(List.of(table)), new ArrayList<>());
        for (int source = 0; source < flow.tables.size(); source++) {
            for (TableName view : flow.tables.get(source).views()) {
                flow.follow(node, flow.tables.get(source).name(), view);
            }
        }
        return flow;
    }

    public TableDefinition table() {
        return tables.get(0);
    }

    /** The positions of the tables that keep their rows. */
    public List<Integer> stored() {
        return IntStream.range(0, tables.size())
                .filter(i -> tables.get(i).clause().isMergeTree())
                .boxed()
                .toList();
    }

    /** Changes with anything about any of it. */
    public String version() {
        return Json.digest(List.of(tables.stream().map(TableDefinition::version).toList(), views));
    }

    private void follow(ClickHouse node, TableName source, TableName view) {
        List<ResultRow> found = node.query(
                "SELECT target_database, target_table, as_select FROM system.tables WHERE engine = 'MaterializedView' AND "
                        + view.matches("name"));
        if (found.isEmpty()) {
            throw new SluiceException(view + " reads " + source + ", and is not a materialized view that the user '"
                    + node.account().user() + "' may see");
        }
        TableName name = new TableName(found.get(0).text(0), found.get(0).text(1));
        int target = tables.stream().map(TableDefinition::name).toList().indexOf(name);
        if (target < 0) {
            target = tables.size();
            tables.add(TableDefinition.read(node, name));
        }
        TableDefinition written = tables.get(target);
        if (target == 0 || (!written.clause().isMergeTree() && !written.engine().equals("Null"))) {
            throw new SluiceException("the materialized view " + view + " writes to the " + written.engine() + " table "
                    + name + ", where its rows cannot be added exactly once");
        }
        views.add(new View(view, source, target, found.get(0).text(2)));
        // Whether a view that reads a view gets rows is for the engine to say.
        for (TableName next : TableDefinition.read(node, view).views()) {
            follow(node, view, next);
        }
    }
}
