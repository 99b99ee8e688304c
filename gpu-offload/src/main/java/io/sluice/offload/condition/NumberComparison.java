package io.sluice.offload.condition;

import io.sluice.core.sql.Tokens;
import io.sluice.core.type.DataType;
import io.sluice.core.vector.Block;
import io.sluice.core.vector.FixedVector;
import io.sluice.core.vector.NullableVector;
import io.sluice.core.vector.ScalarVector;
import java.math.BigInteger;
import java.util.Map;
import java.util.Optional;

/** A column of integers or Decimals compared with a whole number, which needs no call to the engine. */
final class NumberComparison {
    /** For each operator, whether it accepts a value below, at and above the number. */
    private static final Map<String, String> OPERATORS =
            Map.of("<", "100", "<=", "110", "=", "010", "==", "010", "!=", "101", "<>", "101", ">=", "011", ">", "001");

    private NumberComparison() {}

    /** A truth for each of the values, unless the condition is of another kind. */
    static Optional<byte[]> test(Tokens condition, Block values) {
        String accepts = condition.size() == 3 && condition.get(0).isName()
                ? OPERATORS.get(condition.get(1).source())
                : null;
        if (accepts == null || !condition.get(2).source().matches("0|[1-9]\\d{0,8}")) {
            return Optional.empty();
        }
        long number = Long.parseLong(condition.get(2).source());
        return switch (values.columns().getFirst().type().unwrapped()) {
            case DataType.IntegerType(int width, boolean signed)
            when width <= 8 -> Optional.of(compare(values.scalar(0), signed, number, accepts));
            // The engine refuses a number that the Decimal cannot hold.
            case DataType.DecimalType(String _, int precision, int scale)
            when precision <= 18 && Long.toString(number).length() <= precision - scale ->
                Optional.of(compare(
                        values.scalar(0),
                        true,
                        number * BigInteger.TEN.pow(scale).longValue(),
                        accepts));
            default -> Optional.empty();
        };
    }

    private static byte[] compare(ScalarVector values, boolean signed, long number, String accepts) {
        FixedVector numbers = (FixedVector) (values instanceof NullableVector nullable ? nullable.values() : values);

        byte[] truths = new byte[values.size()];
        for (int code = 0; code < truths.length; code++) {
            int order = signed
                    ? Long.compare(numbers.getSigned(code), number)
                    : Long.compareUnsigned(numbers.getBits(code), number);
            boolean absent = values instanceof NullableVector nullable && nullable.isNull(code);
            truths[code] = (byte) (absent ? 0 : accepts.charAt(order + 1) - '0');
        }
        return truths;
    }
}
