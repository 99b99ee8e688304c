package io.sluice.core.load;

import static java.util.stream.Collectors.joining;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.sql.Token;
import io.sluice.core.sql.Tokens;
import io.sluice.core.table.TableDefinition;
import io.sluice.core.topology.Topology;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.FloatType;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.ScalarVector;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The expressions that place a row.
 *
 * @param shard gives the node's position; no expression for a single node
 * @param primaryKeyLength how many of the sorting expressions are the primary key
 */
public record RowKeys(List<String> shard, List<String> partition, List<String> sorting, int primaryKeyLength)
        implements Serializable {

    /** The keys of each row of a block. */
    record Values(List<ScalarVector> shard, Block partition, List<ScalarVector> sorting) {}

    static RowKeys plan(ClickHouse node, Topology topology, TableDefinition table, List<Column> columns) {
        Evaluator evaluator = new Evaluator(node);
        RowKeys keys = new RowKeys(
                topology.nodes().size() == 1 ? List.of() : List.of(topology.shardExpression(evaluator, columns)),
                Tokens.of(table.keys().partition()).tupleElements().stream()
                        .map(key -> withLegacyModulo(node, key))
                        .toList(),
                Tokens.of(table.keys().sorting()).split(",").stream()
                        .map(Tokens::toString)
                        .toList(),
                Tokens.of(table.keys().primary()).split(",").size());
        List<String> ordered =
                Stream.concat(keys.partition.stream(), keys.sorting.stream()).toList();
        List<String> types = ordered.isEmpty() ? List.of() : evaluator.types(ordered, columns);
        for (int i = 0; i < types.size(); i++) {
            DataType type = DataType.parse(types.get(i));
            if (!type.isScalar()
                    || (i < keys.partition.size() && (type.isNullable() || type.unwrapped() instanceof FloatType))) {
                throw new SluiceException(table.name() + " has the key " + ordered.get(i) + " of type " + type.name()
                        + ", which the loader does not support yet");
            }
        }
        return keys;
    }

    Values evaluate(Evaluator evaluator, Block block) {
        return new Values(
                values(shard, block, computed -> evaluator.evaluate(computed, block, block.rows()))
                        .scalars(), // may be rand()
                values(partition, block, computed -> evaluator.evaluateDeterministic(computed, block)),
                values(sorting, block, computed -> evaluator.evaluateDeterministic(computed, block))
                        .scalars());
    }

    /** Takes the keys that are plain columns from the block, and has the others computed together. */
    private static Block values(List<String> keys, Block block, Function<List<String>, Block> compute) {
        List<String> computed =
                keys.stream().filter(key -> columnOf(key, block) < 0).toList();
        Block results = computed.isEmpty() ? block : compute.apply(computed);
        Block values = new Block(new ArrayList<>(), new ArrayList<>());
        for (String key : keys) {
            Block source = computed.contains(key) ? results : block;
            int index = computed.contains(key) ? computed.indexOf(key) : columnOf(key, block);
            values.columns()
                    .add(new Column(
                            "key" + values.columns().size(),
                            source.columns().get(index).type()));
            values.vectors().add(source.vectors().get(index));
        }
        return values;
    }

    private static int columnOf(String expression, Block block) {
        Tokens tokens = Tokens.of(expression);
        Tokens bare = tokens.closesLast(0) ? tokens.inside(0) : tokens;
        return bare.size() == 1 && bare.get(0).isName()
                ? block.indexOf(bare.get(0).value())
                : -1;
    }

    /** In a partition key, and only there, the engine computes {@code %} with its older function. */
    private static String withLegacyModulo(ClickHouse node, Tokens key) {
        if (key.list().stream().noneMatch(token -> token.is("%") || token.is("modulo"))) {
            return key.toString();
        }
        // The server spells operators out as function calls.
        String explained = node.query("EXPLAIN SYNTAX SELECT " + key).stream()
                .map(row -> row.text(0))
                .collect(joining(" "));
        Tokens calls = Tokens.of(explained).from(1).split("FROM").get(0);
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
