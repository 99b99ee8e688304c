package io.sluice.core.value;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.MapType;
import io.sluice.core.vector.ListVector;
import java.io.IOException;
import java.util.Arrays;

/** Arrays and maps. A source appends to the {@link #child} writers and then calls {@link #endRow}. As text, they are {@link StructureText}. */
public final class ListWriter extends ValueWriter {
    private static final JsonFactory JSON = new JsonFactory();

    private final ListVector vector;
    private final ValueWriter[] children;

    ListWriter(DataType type, ListVector vector, String serverZone) {
        super(type, type instanceof MapType ? ValueKind.MAP : ValueKind.ARRAY);
        this.vector = vector;
        this.children = new ValueWriter[vector.children().size()];
        Arrays.setAll(
                children, i -> of(type.children().get(i), vector.children().get(i), serverZone));
    }

    /** An array's elements or a map's keys at 0, and a map's values at 1. */
    public ValueWriter child(int index) {
        return children[index];
    }

    public void endRow(int length) {
        vector.add(length);
    }

    @Override
    void addBlank() {
        endRow(0);
    }

    @Override
    void addTypeDefault() {
        endRow(0);
    }

    @Override
    void parse(String text) {
        try (JsonParser json = JSON.createParser(StructureText.toJson(text))) {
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

    @Override
    void addJsonStructure(JsonParser json) throws IOException {
        boolean map = children.length == 2;
        if (json.currentToken() != (map ? JsonToken.START_OBJECT : JsonToken.START_ARRAY)) {
            super.addJsonStructure(json);
        }
        int length = 0;
        for (; !json.nextToken().isStructEnd(); length++) {
            if (map) {
                children[0].addText(json.currentName());
                json.nextToken();
            }
            children[children.length - 1].addJson(json);
        }
        endRow(length);
    }
}
