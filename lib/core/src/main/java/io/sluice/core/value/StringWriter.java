package io.sluice.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import io.sluice.core.type.DataType;
import io.sluice.core.vector.ColumnVector;
import io.sluice.core.vector.DictionaryVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.StringVector;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** String, LowCardinality(String) and FixedString. The bytes are kept as they come. */
final class StringWriter extends ValueWriter {
    private static final JsonFactory JSON = new JsonFactory();

    private final ColumnVector vector;

    StringWriter(DataType type, ColumnVector vector) {
        super(type, ValueKind.INTEGER);
        this.vector = vector;
    }

    @Override
    public void addText(byte[] bytes, int from, int length) {
        if (vector instanceof StringVector strings) {
            strings.add(bytes, from, length);
        } else if (vector instanceof DictionaryVector coded) {
            coded.add(bytes, from, length);
        } else {
            addPadded((FixedVector) vector, bytes, from, length);
        }
    }

    @Override
    public void addTexts(StringVector texts, int[] rows, int count) {
        if (vector instanceof StringVector strings) {
            strings.addAll(texts, rows, count);
        } else if (vector instanceof DictionaryVector coded) {
            coded.addAll(texts, rows, count);
        } else {
            super.addTexts(texts, rows, count);
        }
    }

    @Override
    public void addLong(long value) {
        addText(Long.toString(value));
    }

    @Override
    public void addUnsigned(long bits) {
        addText(Long.toUnsignedString(bits));
    }

    /** As in an INSERT, a string takes an object or an array as its JSON text. */
    @Override
    void addJsonStructure(JsonParser json) throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try (JsonGenerator copy = JSON.createGenerator(text)) {
            do {
                if (json.currentToken().isNumeric()) {
                    copy.writeNumber(json.getText());
                } else {
                    copy.copyCurrentEvent(json);
                }
            } while (!copy.getOutputContext().inRoot() && json.nextToken() != null);
        }
        addText(text.toByteArray(), 0, text.size());
    }

    @Override
    void addTypeDefault() {
        vector.addZero();
    }

    private void addPadded(FixedVector fixed, byte[] bytes, int from, int length) {
        if (length > fixed.widthBytes()) {
            throw misfit(new String(bytes, from, length, UTF_8));
        }
        fixed.data().write(bytes, from, length);
        fixed.data().writeZeros(fixed.widthBytes() - length);
    }
}
