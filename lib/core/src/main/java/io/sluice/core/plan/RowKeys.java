package io.sluice.core.plan;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.sql.Token;
import io.sluice.core.sql.Tokens;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.topology.Topology;
import io.sluice.core.type.DataType;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The expressions that place a row.
 *
 * @param shard gives the shard's position; no expression for a single shard
 * @param descending positions among the sorting expressions
 * @param primaryKeyLength how many of the sorting expressions are the primary key
 * @param unsortable empty, or a key that Sluice cannot compare. The rows are then left to the engine to sort, and
 *     {@code partition} only tells partitions apart.
 */
public record RowKeys(
        List<String> shard,
        List<String> partition,
        List<String> sorting,
        Set<Integer> descending,
        int primaryKeyLength,
        String unsortable)
        implements Serializable {
    static RowKeys plan(ClickHouse node, Topology topology, TableDefinition table, RowRules rules) {
        Evaluator evaluator = new Evaluator(Evaluator.serverAt(node), rules.scope());
        List<String> shard = topology.shards().size() == 1
                ? List.of()
                : List.of(topology.shardExpression(evaluator, rules.stored()));
        List<String> partition = Tokens.of(table.keys().partition()).tupleElements().stream()
                .map(key -> withLegacyModulo(node, key))
                .toList();
        List<String> sorting = Tokens.of(table.keys().sorting()).split(",").stream()
                .map(Tokens::toString)
                .toList();
        List<String> ordered =
                Stream.concat(partition.stream(), sorting.stream()).toList();

        List<String> types = ordered.isEmpty() ? List.of() : evaluator.types(ordered, rules.stored());
        for (int i = 0; i < types.size(); i++) {
            if (!DataType.canStore(types.get(i))
                    || !DataType.parse(types.get(i)).isScalar()
                    || (i < partition.size() && types.get(i).matches(".*(Float|Nullable).*"))) {
                return new RowKeys(
                        shard,
                        partition.isEmpty() ? List.of() : List.of(distinguishing(partition)),
                        List.of(),
                        Set.of(),
                        0,
                        ordered.get(i));
            }
        }
        return new RowKeys(
                shard,
                partition,
                sorting,
                Set.copyOf(table.clause().descendingKeys()),
                Tokens.of(table.keys().primary()).split(",").size(),
                "");
    }

    /** A string that differs where any of the values does. */
    public static String distinguishing(List<String> values) {
        return "CAST(hex(sipHash128(formatRow('RowBinary', " + String.join(", ", values) + "))) AS String)";
    }

    public RowKeys unsharded() {
        return new RowKeys(List.of(), partition, sorting, descending, primaryKeyLength, unsortable);
    }

    /** In a partition key, and only there, the engine computes {@code %} with its older function. */
    private static String withLegacyModulo(ClickHouse node, Tokens key) {
        if (key.list().stream().noneMatch(token -> token.is("%") || token.is("modulo"))) {
            return key.toString();
        }
        // The server spells operators out as function calls.
        Tokens calls = Tokens.of(String.join(" ", node.values("EXPLAIN SYNTAX SELECT " + key)))
                .from(1)
                .split("FROM")
                .get(0);
        List<Token> rewritten = new ArrayList<>();
        for (int i = 0; i < calls.size(); i++) {
            Token token = calls.get(i);
            if (token.is("%")) {
                throw new SluiceException("% in a partition key is not supported on this server version");
            }
            boolean modulo = token.is("modulo") && calls.is(i + 1, "(");
            rewritten.add(modulo ? new Token(token.kind(), "moduloLegacy", "moduloLegacy", token.spaced()) : token);
        }
        return new Tokens(rewritten).toString();
    }
}
