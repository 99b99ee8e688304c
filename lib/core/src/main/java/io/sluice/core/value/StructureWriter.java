package io.sluice.core.value;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.sluice.core.Json;
import io.sluice.core.sql.Tokens;
import io.sluice.core.type.DataType;
import io.sluice.core.vector.ColumnVector;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Arrays, maps and tuples. As text they are JSON, or as ClickHouse prints them: {@code {7:('a',NULL,-inf)}}. */
abstract class StructureWriter extends ValueWriter {
    private static final JsonFactory JSON = new JsonFactory();
    private static final Pattern PIECE = Pattern.compile(
            "\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+'|[()]|[^\\s,:\\[\\]{}()\"']++", Pattern.DOTALL);

    final ValueWriter[] children;

    StructureWriter(DataType type, ValueKind kind, List<ColumnVector> vectors, String serverZone) {
        super(type, kind);
        this.children = new ValueWriter[vectors.size()];
        Arrays.setAll(children, i -> of(type.children().get(i), vectors.get(i), serverZone));
    }

    /** An array's elements or a map's keys at 0, and a map's values at 1. */
    public ValueWriter child(int index) {
        return children[index];
    }

    @Override
    void parse(String text) {
        String asJson = PIECE.matcher(text).replaceAll(piece -> Matcher.quoteReplacement(jsonPiece(piece.group())));
        try (JsonParser json = JSON.createParser(asJson)) {
            if (json.nextToken() == null || !json.currentToken().isStructStart()) {
                throw misfit(text);
            }
            addJsonStructure(json);
            if (json.nextToken() != null) {
                throw misfit(text);
            }
        } catch (IOException e) {
            throw misfit(text);
        }
    }

    /** Bare words and numbers become strings, which every writer reads. */
    private static String jsonPiece(String piece) {
        return switch (piece.charAt(0)) {
            case '"' -> piece;
            case '(' -> "[";
            case ')' -> "]";
            case '\'' -> Json.write(Tokens.of(piece).get(0).value());
            default -> piece.equalsIgnoreCase("null") ? "null" : Json.write(piece);
        };
    }
}
