package io.sluice.core.client;

import io.sluice.core.Json;
import io.sluice.core.sql.Sql;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A row of a small result, as text. */
public record ResultRow(List<String> cells) {
    private static final Pattern ESCAPE = Pattern.compile("\\\\(.)");

    static ResultRow fromTabSeparated(String line) {
        return new ResultRow(
                Arrays.stream(line.split("\t", -1)).map(ResultRow::unescape).toList());
    }

    public String text(int column) {
        return cells.get(column);
    }

    public long number(int column) {
        return Long.parseUnsignedLong(text(column));
    }

    /** A cell that is toJSONString of an Array(String). */
    public List<String> texts(int column) {
        return List.of(Json.read(text(column), String[].class));
    }

    private static String unescape(String cell) {
        return ESCAPE.matcher(cell)
                .replaceAll(escape -> Matcher.quoteReplacement(
                        String.valueOf(Sql.unescape(escape.group(1).charAt(0)))));
    }
}
