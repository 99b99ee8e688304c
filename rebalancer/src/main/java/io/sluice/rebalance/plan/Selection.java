package io.sluice.rebalance.plan;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.eval.Functions;
import io.sluice.core.sql.TableName;
import io.sluice.core.sql.Tokens;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.topology.Distribution;
import io.sluice.core.topology.Topology;
import io.sluice.core.type.Column;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds the tables that a goal means, with those that must move along, and says how each one's rows are placed. */
final class Selection {
    private final ClickHouse node;
    private final Topology cluster;
    private final List<Distribution> distributed;
    private final Functions functions;
    private final Map<TableName, Subject> chosen = new LinkedHashMap<>();
    private final Set<String> notes = new LinkedHashSet<>();

    /** @param node one of the cluster's */
    Selection(ClickHouse node, Topology cluster, List<Distribution> all) {
        this.node = node;
        this.cluster = cluster;
        this.distributed = all.stream()
                .filter(table -> table.cluster().equals(cluster.cluster())
                        && !table.local().database().isEmpty())
                .toList();
        this.functions = Functions.of(node).trusting(name -> name.startsWith("dictget"));
    }

    /** The Distributed tables that the goal names. */
    static List<Distribution> named(ClickHouse entry, Goal goal, List<Distribution> all) {
        List<Distribution> named = goal.tables().isEmpty()
                ? all.stream()
                        .filter(table -> table.name().database().equals(goal.database()))
                        .toList()
                : goal.tables().stream()
                        .map(TableName::parse)
                        .map(name -> find(entry, name, all))
                        .toList();
        if (named.isEmpty()) {
            throw new SluiceException("there is no Distributed table in a database " + goal.database());
        }
        Set<String> clusters = named.stream().map(Distribution::cluster).collect(toCollection(TreeSet::new));
        if (clusters.size() > 1) {
            throw new SluiceException(
                    "the tables lie on the clusters " + clusters + "; name those of one with --table");
        }
        return named;
    }

    void choose(List<Distribution> named, Goal goal) {
        for (Distribution table : named) {
            TableDefinition local = TableDefinition.read(node, table.local());
            if (goal.tables().isEmpty() && !local.clause().isMergeTree()) {
                notes.add(local.name() + " is a " + local.engine() + " table, and stays.");
            } else {
                chosen.computeIfAbsent(local.name(), _ -> subject(local));
            }
        }
        Set<TableName> seen = new HashSet<>(chosen.keySet());
        for (Deque<Subject> queue = new ArrayDeque<>(chosen.values()); !queue.isEmpty(); ) {
            Subject subject = queue.remove();
            companions(subject).forEach((companion, reason) -> {
                if (seen.add(companion.name())) {
                    notes.add(companion.name() + " " + reason
                            + (goal.only()
                                    ? ", and must move too: local joins are wrong until it has."
                                    : ", and moves too."));
                    if (!goal.only()) {
                        chosen.put(companion.name(), companion);
                        queue.add(companion);
                    }
                }
            });
        }
        List<String> others = distributed.stream()
                .filter(table -> !seen.contains(table.local()) && followsFromRow(table))
                .map(table -> table.name().toString())
                .toList();
        if (!others.isEmpty() && chosen.values().stream().anyMatch(Subject::isKeyed)) {
            notes.add("Also sharded by a key, and not in this plan: " + String.join(", ", others) + ".");
        }
    }

    List<Subject> subjects() {
        return List.copyOf(chosen.values());
    }

    List<String> notes() {
        return List.copyOf(notes);
    }

    private static Distribution find(ClickHouse entry, TableName name, List<Distribution> all) {
        return all.stream()
                .filter(table -> table.name().equals(name))
                .findFirst()
                .orElseThrow(() -> {
                    String engine = TableDefinition.read(entry, name).engine();
                    return new SluiceException(name + " is a " + engine + " table; name "
                            + all.stream()
                                    .filter(table -> table.local().equals(name))
                                    .map(table -> table.name().toString())
                                    .findFirst()
                                    .orElse("a Distributed table")
                            + " over it, which gives the cluster and the sharding key");
                });
    }

    /** Any Distributed table over it that has a key binds its rows to their shards. */
    private Subject subject(TableDefinition local) {
        if (!local.clause().isMergeTree()) {
            throw new SluiceException(local.name() + " is a " + local.engine() + " table, which has no parts to move");
        }
        List<Distribution> over = distributed.stream()
                .filter(table -> table.local().equals(local.name()))
                .toList();
        List<Distribution> keyed = over.stream().filter(this::followsFromRow).toList();
        if (keyed.stream().map(Distribution::key).distinct().count() > 1) {
            throw new SluiceException(local.name() + " is sharded by several keys: "
                    + keyed.stream()
                            .map(table -> table.key() + " in " + table.name())
                            .collect(joining(", ")));
        }
        if (keyed.isEmpty()) {
            if (over.stream().allMatch(table -> table.key().isEmpty())) {
                notes.add(
                        local.name()
                                + " has no sharding key. If its writers choose shards themselves, moving whole parts undoes their choice.");
            }
            return new Subject(local, "", "");
        }
        Distribution first = keyed.getFirst();
        return keyedLike(TableDefinition.read(node, first.name()), first.key(), local)
                .orElseThrow(() -> new SluiceException(local.name() + " lacks a column of the sharding key "
                        + first.key() + ", or has it in another type than " + first.name()));
    }

    /** Empty unless the key gives the same value in both tables. */
    private Optional<Subject> keyedLike(TableDefinition model, String key, TableDefinition local) {
        List<Column> columns = new ArrayList<>();
        for (ColumnDefinition read : keyColumns(model, key)) {
            if (local.column(read.name())
                    .filter(own -> plain(own).equals(plain(read)))
                    .isEmpty()) {
                return Optional.empty();
            }
            columns.add(read.parse());
        }
        Topology keyed = new Topology(model, local.name(), cluster.cluster(), key, cluster.shards());
        return Optional.of(new Subject(local, key, keyed.shardExpression(new Evaluator(node), columns)));
    }

    /** With why each belongs to it. */
    private Map<Subject, String> companions(Subject subject) {
        Map<Subject, String> found = new LinkedHashMap<>();
        for (TableDefinition target : targets(subject.definition())) {
            if (!isEverywhere(target.name())) {
                notes.add(
                        target.name() + " is fed by a view of " + subject.name()
                                + ", but does not have that name on every node, so it stays. To move its rows, give the view a TO table.");
                continue;
            }
            Optional<Subject> moved = !subject.isKeyed()
                    ? Optional.empty()
                    : distributed.stream()
                                    .anyMatch(table -> table.local().equals(target.name()) && followsFromRow(table))
                            ? Optional.of(subject(target))
                            : keyedLike(subject.definition(), subject.key(), target);
            moved.ifPresent(own -> found.put(own, "is fed by a view of " + subject.name()));
            if (moved.isEmpty() && !chosen.containsKey(target.name())) {
                notes.add(
                        target.name() + " is fed by a view of " + subject.name()
                                + " and has no key to move by, so it stays. It is right across all shards, but no longer matches each shard's own rows.");
            }
        }
        distributed.stream()
                .filter(table -> subject.isKeyed()
                        && table.key().equals(subject.key())
                        && table.local().database().equals(subject.name().database()))
                .flatMap(table -> TableDefinition.find(node, table.local()).stream())
                .filter(local -> local.clause().isMergeTree())
                .forEach(local -> found.putIfAbsent(subject(local), "is sharded like " + subject.name()));
        return found;
    }

    /** The tables on the same node that keep what a table's views make. */
    private List<TableDefinition> targets(TableDefinition table) {
        return table.views().stream()
                .flatMap(view -> node
                        .query("SELECT target_database, target_table FROM system.tables WHERE " + view.matches("name"))
                        .stream())
                .flatMap(row -> TableDefinition.find(node, new TableName(row.text(0), row.text(1))).stream())
                .flatMap(target -> target.engine().equals("Null") ? targets(target).stream() : Stream.of(target))
                .filter(target -> target.clause().isMergeTree())
                .toList();
    }

    private boolean isEverywhere(TableName table) {
        return !Parallel.map(
                        cluster.nodes(), other -> other.connect(node.account()).value("EXISTS TABLE " + table.sql()))
                .contains("0");
    }

    private boolean followsFromRow(Distribution table) {
        Tokens key = Tokens.of(table.key());
        return !key.names().isEmpty() && functions.unsteadyCall(key).isEmpty();
    }

    static List<ColumnDefinition> keyColumns(TableDefinition table, String key) {
        Set<String> names = Tokens.of(key).names();
        return table.columns().stream()
                .filter(column -> names.contains(column.name()))
                .toList();
    }

    private static String plain(ColumnDefinition column) {
        return column.typeName().replaceFirst("^LowCardinality\\((.*)\\)$", "$1");
    }
}
