package io.sluice.core.value;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.MapType;
import io.sluice.core.vector.ListVector;
import java.io.IOException;

/** Arrays and maps. A source appends to the {@link #child} writers and then calls {@link #endRow}. */
public final class ListWriter extends StructureWriter {
    private final ListVector vector;

    ListWriter(DataType type, ListVector vector, String serverZone) {
        super(type, type instanceof MapType ? ValueKind.MAP : ValueKind.ARRAY, vector.children(), serverZone);
        this.vector = vector;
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
