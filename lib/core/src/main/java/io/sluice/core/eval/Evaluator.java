package io.sluice.core.eval;

import static java.util.stream.Collectors.joining;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.nativeformat.NativeReader;
import io.sluice.core.sql.Tokens;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType.IntegerType;
import io.sluice.core.vector.Block;
import java.util.List;
import java.util.stream.IntStream;

public final class Evaluator {
    private static final Column FILLER = new Column("_sluice_row", IntegerType.UINT8);

    private final ClickHouse node;

    public Evaluator(ClickHouse node) {
        // One thread keeps the rows in order. A table's keys ignore the zone in a user's profile, so this does by
        // default.
        this.node = node.with("max_threads", 1)
                .with("session_timezone", node.parameters().getOrDefault("session_timezone", ""));
    }

    /** The expressions' values for each of {@code rows} rows. Only the columns that they name are sent. */
    public Block evaluate(List<String> expressions, Block block, int rows) {
        Block result =
                node.read(select(expressions), inputs(expressions, block, rows), "Native", NativeReader::readAll);
        if (result.rows() != rows) {
            throw new SluiceException(
                    String.join(", ", expressions) + " does not give one value for each row; is it an aggregate?");
        }
        return new Block(
                result.columns().stream()
                        .map(column -> new Column(column.name(), column.type().asHeld()))
                        .toList(),
                result.vectors());
    }

    /** As {@link #evaluate}, for expressions whose values follow from the columns alone, as a table's keys must. */
    public Block evaluateDeterministic(List<String> expressions, Block block) {
        return DenseColumn.of(inputs(expressions, block, block.rows()))
                .map(dense -> dense.spread(
                        evaluate(expressions, dense.distinct(), dense.distinct().rows())))
                .orElseGet(() -> evaluate(expressions, block, block.rows()));
    }

    /** The names of the expressions' types. */
    public List<String> types(List<String> expressions, List<Column> columns) {
        Block inputs = inputs(expressions, Block.empty(columns), 0);
        return node.read("DESCRIBE (" + select(expressions) + ")", inputs, "TabSeparated", ClickHouse::rows).stream()
                .map(row -> row.text(1))
                .toList();
    }

    private static String select(List<String> expressions) {
        return IntStream.range(0, expressions.size())
                .mapToObj(i -> "(" + expressions.get(i) + ") AS _sluice_" + i)
                .collect(joining(", ", "SELECT ", " FROM rows"));
    }

    private static Block inputs(List<String> expressions, Block block, int rows) {
        Block read = block.select(Tokens.of(String.join(", ", expressions)).names());
        if (!read.columns().isEmpty()) {
            return read;
        }
        Block filler = Block.empty(List.of(FILLER));
        filler.fixed(0).data().writeZeros(rows);
        return filler;
    }
}
