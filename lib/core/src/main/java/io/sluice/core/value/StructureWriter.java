package io.sluice.core.value;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.sluice.core.sql.Tokens;
import io.sluice.core.type.DataType;
import io.sluice.core.vector.ColumnVector;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** Arrays, maps and tuples. As text they are JSON, or as ClickHouse prints them: {@code {7:('a',NULL,-inf)}}. */
abstract class StructureWriter extends ValueWriter {
    /** A table of names would cost each parser more than it saves on one value. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .build();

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
        try (JsonParser json = JSON.createParser(asJson(text))) {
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
    private String asJson(String text) {
        StringBuilder json = new StringBuilder(2 * text.length());
        for (int at = 0, end; at < text.length(); at = end) {
            char first = text.charAt(at);
            end = at + 1;
            if (first == '"' || first == '\'') {
                end = afterQuotes(text, at);
                if (first == '"') {
                    json.append(text, at, end);
                } else {
                    String inner = text.substring(at + 1, end - 1);
                    boolean escaped = inner.indexOf('\\') >= 0;
                    quote(escaped ? Tokens.of(text.substring(at, end)).get(0).value() : inner, json);
                }
            } else if (isBare(first)) {
                while (end < text.length() && isBare(text.charAt(end))) {
                    end++;
                }
                String word = text.substring(at, end);
                if (word.equalsIgnoreCase("null")) {
                    json.append("null");
                } else {
                    quote(word, json);
                }
            } else {
                json.append(first == '(' ? '[' : first == ')' ? ']' : first);
            }
        }
        return json.toString();
    }

    private int afterQuotes(String text, int opening) {
        for (int at = opening + 1; at < text.length(); at += text.charAt(at) == '\\' ? 2 : 1) {
            if (text.charAt(at) == text.charAt(opening)) {
                return at + 1;
            }
        }
        throw misfit(text);
    }

    private static boolean isBare(char c) {
        return " \t\n\r,:[]{}()\"'".indexOf(c) < 0;
    }

    private static void quote(String value, StringBuilder json) {
        JsonStringEncoder.getInstance().quoteAsString(value, json.append('"'));
        json.append('"');
    }
}
