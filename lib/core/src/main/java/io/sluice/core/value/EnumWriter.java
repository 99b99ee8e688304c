package io.sluice.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.core.type.DataType.EnumType;
import io.sluice.core.vector.FixedVector;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

final class EnumWriter extends ValueWriter {
    private final FixedVector vector;
    private final Map<String, Integer> byName;
    private final Set<Long> numbers;

    EnumWriter(EnumType type, FixedVector vector) {
        super(type, ValueKind.INTEGER);
        this.vector = vector;
        this.byName = type.values();
        this.numbers = byName.values().stream().map(Integer::longValue).collect(Collectors.toSet());
    }

    @Override
    public void addLong(long value) {
        if (!numbers.contains(value)) {
            throw misfit(value);
        }
        vector.add(value);
    }

    @Override
    public void addText(byte[] bytes, int from, int length) {
        Integer value = byName.get(new String(bytes, from, length, UTF_8));
        if (value == null) {
            super.addText(bytes, from, length);
        } else {
            vector.add(value);
        }
    }

    @Override
    void addTypeDefault() {
        vector.add(Collections.min(numbers));
    }
}
