package io.sluice.doris.rows;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.sluice.core.SluiceException;
import io.sluice.core.sql.Sql;
import io.sluice.core.type.DataType.MapType;
import io.sluice.core.vector.ListVector;
import io.sluice.core.vector.StringVector;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Writes a line of JSON for each row. Scalars are strings, so that Doris keeps all of a number's digits. */
final class JsonEncoder implements Encoder {
    private static final JsonFactory JSON =
            new JsonFactory().disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET).setRootValueSeparator("");

    @Override
    public void write(List<Cells> columns, int rows, OutputStream out) throws IOException {
        try (JsonGenerator json = JSON.createGenerator(out)) {
            for (int row = 0; row < rows; row++) {
                writeFields(columns, row, false, json);
                json.writeRaw('\n');
            }
        }
    }

    private static void writeFields(List<Cells> fields, int row, boolean nested, JsonGenerator json)
            throws IOException {
        json.writeStartObject();
        for (Cells field : fields) {
            json.writeFieldName(field.name);
            write(field, row, nested, json);
        }
        json.writeEndObject();
    }

    private static void write(Cells cells, int row, boolean nested, JsonGenerator json) throws IOException {
        if (cells.isNull(row)) {
            json.writeNull();
        } else if (cells.values instanceof StringVector strings && !nested) {
            json.writeUTF8String(strings.data().array(), strings.start(row), strings.end(row) - strings.start(row));
        } else if (cells.type.isScalar()) {
            json.writeString(nested ? element(cells, row) : cells.text(row));
        } else if (cells.values instanceof ListVector list) {
            writeList(cells, list.offsets()[row], list.offsets()[row + 1], json);
        } else {
            writeFields(cells.children, row, true, json);
        }
    }

    private static void writeList(Cells list, int from, int to, JsonGenerator json) throws IOException {
        if (list.type instanceof MapType) {
            json.writeStartObject();
            for (int entry = from; entry < to; entry++) {
                json.writeFieldName(element(list.children.get(0), entry));
                write(list.children.get(1), entry, true, json);
            }
            json.writeEndObject();
        } else {
            json.writeStartArray();
            for (int element = from; element < to; element++) {
                write(list.children.get(0), element, true, json);
            }
            json.writeEndArray();
        }
    }

    /** Doris casts a structure from its raw text, in which it does not undo JSON's escapes. */
    private static String element(Cells cells, int row) {
        String text = cells.text(row);
        if (text.chars().anyMatch(c -> c < ' ' || c == '"' || c == '\\' || c == 0xFFFD)) {
            throw new SluiceException("these rows go to Doris as JSON, in which it would alter the text "
                    + Sql.literal(text.substring(0, Math.min(60, text.length())))
                    + " inside an array, a map or a struct");
        }
        return text;
    }
}
