package io.sluice.spark.text;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import io.sluice.core.load.ColumnInputs;
import io.sluice.core.load.ColumnMatcher;
import io.sluice.core.load.RowSink;
import io.sluice.core.value.ValueException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.BitSet;

/** Loads one file of JSON objects: one after another, as in JSON Lines, or in an array. */
public final class JsonFile {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    private final RowSink task;
    private final ColumnInputs inputs;
    private final boolean[] given;
    private final BitSet everGiven = new BitSet();
    private boolean hasRows;

    public JsonFile(RowSink task) {
        this.task = task;
        this.inputs = task.inputs();
        this.given = new boolean[inputs.count()];
    }

    public void load(InputStream bytes) throws IOException {
        try (JsonParser json = JSON.createParser(bytes)) {
            try {
                while (json.nextToken() != null) {
                    if (json.isExpectedStartArrayToken()) {
                        while (json.nextToken() != JsonToken.END_ARRAY) {
                            addObject(json);
                        }
                    } else {
                        addObject(json);
                    }
                }
            } catch (JacksonException e) {
                throw new SluiceException(
                        "line " + json.currentLocation().getLineNr() + ": " + e.getOriginalMessage(), e);
            } catch (HttpException fromServer) {
                throw fromServer;
            } catch (SluiceException e) {
                throw new SluiceException("line " + json.currentTokenLocation().getLineNr() + ": " + e.getMessage(), e);
            }
        }
        if (hasRows) {
            inputs.matcher().checkFound(everGiven::get);
        }
    }

    private void addObject(JsonParser json) throws IOException {
        if (!json.isExpectedStartObjectToken()) {
            throw new SluiceException("a row must be a JSON object");
        }
        Arrays.fill(given, false);
        while (json.nextToken() == JsonToken.FIELD_NAME) {
            int column = inputs.matcher().require(json.currentName());
            if (column == ColumnMatcher.SKIPPED) {
                json.nextToken();
                json.skipChildren();
                continue;
            }
            everGiven.set(column);
            if (given[column]) {
                throw inputs.matcher().twice(column);
            }
            given[column] = true;
            json.nextToken();
            try {
                inputs.writer(column).addJson(json);
            } catch (ValueException e) {
                throw inputs.failure(column, e);
            }
        }
        for (int column = 0; column < given.length; column++) {
            if (!given[column]) {
                inputs.omit(column);
            }
        }
        hasRows = true;
        task.rowsAdded(1);
    }
}
