package io.sluice.core.eval;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Http;
import io.sluice.core.nativeformat.NativeReader;
import io.sluice.core.nativeformat.NativeWriter;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType.IntegerType;
import io.sluice.core.vector.Block;
import java.util.List;

public record Evaluator(Server server, Scope scope) {
    private static final Column FILLER = new Column("_sluice_row", IntegerType.UINT8);

    /** Runs a statement over a block, which it knows as {@code rows}. */
    public interface Server {
        <T> T select(
                String sql, String structure, Http.BodyWriter rows, String format, ClickHouse.ResultReader<T> reader);
    }

    public Evaluator(ClickHouse node) {
        this(serverAt(node), Scope.NONE);
    }

    /** One thread keeps the rows in order. A table's keys ignore the zone in a user's profile, so this does by default. */
    public static Server serverAt(ClickHouse node) {
        return node.with("max_threads", 1)
                .with("session_timezone", node.parameters().getOrDefault("session_timezone", ""))::read;
    }

    /** The expressions' values for each of {@code rows} rows. Only the columns that they name are sent. */
    public Block evaluate(List<String> expressions, Block block, int rows) {
        Block result = ask("", expressions, inputs(expressions, block, rows), "Native", NativeReader::readAll);
        if (result.rows() != rows) {
            throw new SluiceException(
                    String.join(", ", expressions) + " does not give one value for each row; is it an aggregate?");
        }
        return result;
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
        return ask("DESCRIBE ", expressions, inputs, "TabSeparated", ClickHouse::rows).stream()
                .map(row -> row.text(1))
                .toList();
    }

    private <T> T ask(
            String verb, List<String> expressions, Block inputs, String format, ClickHouse.ResultReader<T> reader) {
        return server.select(
                verb + "(" + scope.select(expressions, inputs.columns()) + ")",
                inputs.structure(),
                out -> NativeWriter.write(inputs, out),
                format,
                reader);
    }

    private Block inputs(List<String> expressions, Block block, int rows) {
        Block read = block.select(scope.names(String.join(", ", expressions)));
        if (!read.columns().isEmpty()) {
            return read;
        }
        Block filler = Block.empty(List.of(FILLER));
        filler.fixed(0).data().writeZeros(rows);
        return filler;
    }
}
