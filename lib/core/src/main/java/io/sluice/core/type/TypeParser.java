package io.sluice.core.type;

import io.sluice.core.sql.Tokens;
import io.sluice.core.type.DataType.ArrayType;
import io.sluice.core.type.DataType.BoolType;
import io.sluice.core.type.DataType.DateTimeType;
import io.sluice.core.type.DataType.DateType;
import io.sluice.core.type.DataType.DecimalType;
import io.sluice.core.type.DataType.EnumType;
import io.sluice.core.type.DataType.FixedStringType;
import io.sluice.core.type.DataType.FloatType;
import io.sluice.core.type.DataType.IntegerType;
import io.sluice.core.type.DataType.LowCardinalityType;
import io.sluice.core.type.DataType.MapType;
import io.sluice.core.type.DataType.NullableType;
import io.sluice.core.type.DataType.StringType;
import io.sluice.core.type.DataType.UuidType;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads a type in the canonical spelling that the server reports. */
final class TypeParser {
    private static final Pattern INTEGER = Pattern.compile("(U?)Int(8|16|32|64|128|256)");

    private TypeParser() {}

    static DataType parse(Tokens tokens) {
        String name = tokens.toString();
        Matcher integer = INTEGER.matcher(name);
        if (integer.matches()) {
            return new IntegerType(
                    Integer.parseInt(integer.group(2)) / 8, integer.group(1).isEmpty());
        }
        List<Tokens> arguments = tokens.size() > 1 ? tokens.inside(1).split(",") : List.of();
        return switch (tokens.get(0).value()) {
            case "Float32" -> new FloatType(name, 4);
            case "Float64" -> new FloatType(name, 8);
            case "Bool" -> new BoolType(name);
            case "Decimal" -> new DecimalType(name, number(arguments.get(0)), number(arguments.get(1)));
            case "Date" -> new DateType(name, 2);
            case "Date32" -> new DateType(name, 4);
            case "DateTime" -> new DateTimeType(name, 4, 0, zone(arguments, 0));
            case "DateTime64" -> new DateTimeType(name, 8, number(arguments.get(0)), zone(arguments, 1));
            case "Enum8" -> new EnumType(name, 1, enumValues(arguments));
            case "Enum16" -> new EnumType(name, 2, enumValues(arguments));
            case "UUID" -> new UuidType(name);
            case "FixedString" -> new FixedStringType(name, number(arguments.get(0)));
            case "String" -> new StringType(name);
            case "Nullable" -> new NullableType(name, parse(arguments.get(0)));
            case "LowCardinality" -> new LowCardinalityType(name, parse(arguments.get(0)));
            case "Array" -> new ArrayType(name, parse(arguments.get(0)));
            case "Map" -> new MapType(name, parse(arguments.get(0)), parse(arguments.get(1)));
            default -> throw new UnsupportedTypeException(name);
        };
    }

    private static int number(Tokens tokens) {
        return Integer.parseInt(tokens.toString());
    }

    private static String zone(List<Tokens> arguments, int index) {
        return index < arguments.size() ? arguments.get(index).get(0).value() : "";
    }

    private static Map<String, Integer> enumValues(List<Tokens> entries) {
        return entries.stream()
                .collect(Collectors.toUnmodifiableMap(entry -> entry.get(0).value(), entry -> number(entry.from(2))));
    }
}
