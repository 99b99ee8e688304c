package io.sluice.audience;

import io.sluice.core.bytes.ByteSink;
import io.sluice.core.type.DataType;
import io.sluice.core.vector.ByteDictionary;
import io.sluice.core.vector.ColumnVector;
import io.sluice.core.vector.DictionaryVector;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.IntList;
import io.sluice.core.vector.NullableVector;
import io.sluice.core.vector.ScalarVector;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;

/** Numbers the values of all tags from 1, each as a tag's name and a text. A value is turned into text only once. */
final class Values {
    private final Map<String, Tag> tags = new HashMap<>();
    private final ByteSink table = new ByteSink();
    private int count;

    /** @param numbers of each of its distinct values */
    private record Tag(String name, ByteDictionary distinct, IntList numbers) {}

    /** A varint count, and each value's tag and text behind their lengths. */
    void write(ByteSink out) {
        out.writeVarint(count);
        out.write(table.array(), 0, table.size());
    }

    long bytes() {
        return table.size();
    }

    /** Of each row of a Nullable vector, or 0 for NULL. */
    int[] numbers(String tagName, ColumnVector vector, DataType type) {
        NullableVector all = (NullableVector) vector;
        Tag tag = tag(tagName);
        int[] numbers = new int[all.size()];
        if (all.values() instanceof DictionaryVector coded) {
            int[] known = new int[coded.keys().size()];
            int[] codes = coded.codes().array();
            for (int row = 0; row < numbers.length; row++) {
                if (!all.isNull(row)) {
                    if (known[codes[row]] == 0) {
                        known[codes[row]] = number(tag, coded.keys(), codes[row], type);
                    }
                    numbers[row] = known[codes[row]];
                }
            }
        } else {
            for (int row = 0; row < numbers.length; row++) {
                numbers[row] = all.isNull(row) ? 0 : number(tag, all.values(), row, type);
            }
        }
        return numbers;
    }

    /** The same where each row has its own tag. */
    int[] numbers(IntFunction<String> tagOfRow, ColumnVector vector, DataType type) {
        NullableVector all = (NullableVector) vector;
        int[] numbers = new int[all.size()];
        for (int row = 0; row < numbers.length; row++) {
            if (!all.isNull(row)) {
                Tag tag = tag(tagOfRow.apply(row));
                numbers[row] = all.values() instanceof DictionaryVector coded
                        ? number(tag, coded.keys(), coded.codes().get(row), type)
                        : number(tag, all.values(), row, type);
            }
        }
        return numbers;
    }

    private Tag tag(String name) {
        return tags.computeIfAbsent(name, unused -> new Tag(name, new ByteDictionary(), new IntList()));
    }

    private int number(Tag tag, ScalarVector values, int row, DataType type) {
        int code = tag.distinct.code(Ids.array(values), Ids.start(values, row), Ids.length(values, row));
        if (code == tag.numbers.size()) {
            tag.numbers.add(++count);
            table.writeString(tag.name);
            if (values instanceof FixedVector fixed) {
                table.writeString(text(fixed, row, type.unwrapped()));
            } else {
                values.writeValue(row, table);
            }
        }
        return tag.numbers.get(code);
    }

    /** As ClickHouse reads it back. */
    private static String text(FixedVector values, int row, DataType type) {
        byte[] bigEndian = values.getBigEndian(row);
        BigInteger bits = new BigInteger(bigEndian);
        return switch (type.name()) {
            case "Bool" -> Boolean.toString(bits.signum() != 0);
            case "Date32" -> LocalDate.ofEpochDay(bits.longValue()).toString();
            case "Float32" -> Float.toString(Float.intBitsToFloat(bits.intValue()));
            case "Float64" -> Double.toString(Double.longBitsToDouble(bits.longValue()));
            case "UInt64" -> new BigInteger(1, bigEndian).toString();
            default ->
                new BigDecimal(bits, type instanceof DataType.DecimalType decimal ? decimal.scale() : 0)
                        .toPlainString();
        };
    }
}
