package io.sluice.core.value;

import com.fasterxml.jackson.core.JsonParser;
import io.sluice.core.type.DataType.TupleType;
import io.sluice.core.vector.TupleVector;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A source appends one value to each element's writer. */
public final class TupleWriter extends StructureWriter {
    private final List<String> names;

    TupleWriter(TupleType type, TupleVector vector, String serverZone) {
        super(type, ValueKind.TUPLE, vector.children(), serverZone);
        this.names = type.names();
    }

    /** The writer for each field of a record: by name, or by position if one side has no names of its own. */
    public Optional<List<ValueWriter>> elementsFor(List<String> fields) {
        if (fields.size() != children.length) {
            return Optional.empty();
        }
        int[] byName = fields.stream()
                .mapToInt(this::position)
                .filter(position -> position >= 0)
                .distinct()
                .toArray();
        if (byName.length == children.length) {
            return Optional.of(Arrays.stream(byName).mapToObj(this::child).toList());
        }
        boolean unnamed = names.get(0).equals("1") || fields.stream().allMatch(field -> field.matches("(_|col)?\\d+"));
        return unnamed ? Optional.of(List.of(children)) : Optional.empty();
    }

    @Override
    void addTypeDefault() {
        Arrays.stream(children).forEach(ValueWriter::addOmitted);
    }

    @Override
    void addJsonStructure(JsonParser json) throws IOException {
        boolean object = json.isExpectedStartObjectToken();
        boolean[] given = new boolean[children.length];
        int count = 0;
        for (; !json.nextToken().isStructEnd(); count++) {
            int element = object ? position(json.currentName()) : count;
            if (element < 0 || element >= children.length || given[element]) {
                throw object ? misfit(json.currentName()) : wrongLength();
            }
            if (object) {
                json.nextToken();
            }
            given[element] = true;
            children[element].addJson(json);
        }
        if (!object && count < children.length) {
            throw wrongLength();
        }
        IntStream.range(0, given.length).filter(i -> !given[i]).forEach(i -> children[i].addOmitted());
    }

    private int position(String field) {
        int exact = names.indexOf(field);
        return exact >= 0
                ? exact
                : IntStream.range(0, names.size())
                        .filter(i -> names.get(i).equalsIgnoreCase(field))
                        .findFirst()
                        .orElse(-1);
    }

    private ValueException wrongLength() {
        return new ValueException("a list does not have the " + children.length + " elements of " + type.name());
    }
}
