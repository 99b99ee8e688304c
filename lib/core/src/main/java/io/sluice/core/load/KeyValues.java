package io.sluice.core.load;

import io.sluice.core.eval.Evaluator;
import io.sluice.core.plan.RowKeys;
import io.sluice.core.sql.Tokens;
import io.sluice.core.type.Column;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.ScalarVector;
import java.util.List;
import java.util.function.Function;

/** The values of {@link RowKeys} for each row of a block. */
record KeyValues(List<ScalarVector> shard, Block partition, List<ScalarVector> sorting) {
    /** @param shard the expressions for the shard, unless it is known */
    static KeyValues of(List<String> shard, RowKeys keys, Evaluator evaluator, Block block) {
        Function<List<String>, Block> steady = computed -> evaluator.evaluateDeterministic(computed, block);
        return new KeyValues(
                values(shard, block, computed -> evaluator.evaluate(computed, block, block.rows()))
                        .scalars(), // may be rand()
                values(keys.partition(), block, steady),
                values(keys.sorting(), block, steady).scalars());
    }

    /** Takes the keys that are plain columns from the block, and has the others computed together. */
    private static Block values(List<String> keys, Block block, Function<List<String>, Block> compute) {
        List<String> computed =
                keys.stream().filter(key -> columnOf(key, block) < 0).toList();
        Block results = computed.isEmpty() ? block : compute.apply(computed);
        Block values = new Block(List.of(), List.of());
        for (String key : keys) {
            Block source = computed.contains(key) ? results : block;
            int index = computed.contains(key) ? computed.indexOf(key) : columnOf(key, block);
            values = values.with(
                    new Column(
                            "key" + values.columns().size(),
                            source.columns().get(index).type()),
                    source.vectors().get(index));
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
}
