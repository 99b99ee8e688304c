package io.sluice.core.part;

import io.sluice.core.sql.Tokens;
import java.io.Serializable;
import java.util.Locale;

/**
 * How a column's blocks are compressed.
 *
 * @param level ZSTD's level; unused otherwise
 */
public record Codec(Method method, int level) implements Serializable {
    public static final Codec LZ4 = new Codec(Method.LZ4, 0);

    public enum Method {
        NONE,
        LZ4,
        ZSTD
    }

    /**
     * The general-purpose step of a codec list such as {@code Delta(4), ZSTD(3)}. The engine reads each block by its
     * own header, and applies the other steps when it merges.
     */
    public static Codec parse(String declaration, Codec fallback) {
        Tokens tokens = Tokens.of(declaration);
        Codec chosen = fallback;
        for (Tokens step : (tokens.is(0, "CODEC") ? tokens.inside(1) : tokens).split(",")) {
            String name = step.get(0).value().toUpperCase(Locale.ROOT);

            chosen = switch (name) {
                case "NONE" -> new Codec(Method.NONE, 0);
                case "LZ4", "LZ4HC" -> LZ4;
                case "ZSTD" ->
                    new Codec(
                            Method.ZSTD,
                            step.size() > 3 ? Integer.parseInt(step.get(2).value()) : 1);
                default -> chosen;
            };
        }
        return chosen;
    }

    String sql() {
        return "CODEC(" + method + (method == Method.ZSTD ? "(" + level + ")" : "") + ")";
    }
}
