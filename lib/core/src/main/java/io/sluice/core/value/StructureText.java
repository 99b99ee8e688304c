package io.sluice.core.value;

import io.sluice.core.Json;
import io.sluice.core.sql.Tokens;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Arrays, maps and tuples as text: either JSON, or as ClickHouse prints them, such as {@code {7:('a',NULL,-inf)}}. */
final class StructureText {
    private static final Pattern PIECE = Pattern.compile(
            "\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+'|[()]|[^\\s,:\\[\\]{}()\"']++", Pattern.DOTALL);

    private StructureText() {}

    /** Bare words and numbers become strings, which every writer reads. */
    static String toJson(String text) {
        return PIECE.matcher(text).replaceAll(piece -> Matcher.quoteReplacement(jsonPiece(piece.group())));
    }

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
