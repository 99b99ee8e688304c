package io.sluice.core.type;

import io.sluice.core.sql.Tokens;
import io.sluice.core.type.DataType.AddressType;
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
import io.sluice.core.type.DataType.TupleType;
import io.sluice.core.type.DataType.UuidType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads a type in the canonical spelling that the server reports. */
record TypeParser(boolean carriesUnknown) {
    private static final Pattern INTEGER = Pattern.compile("(U?)Int(8|16|32|64|128|256)");

    private static final Map<String, String> SHAPES = Map.of(
            "Point", "Tuple(Float64, Float64)",
            "Ring", "Array(Point)",
            "LineString", "Array(Point)",
            "MultiLineString", "Array(LineString)",
            "Polygon", "Array(Ring)",
            "MultiPolygon", "Array(Polygon)");

    DataType parse(Tokens tokens) {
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
            case "Date" -> new DateType(name, 2, false);
            case "Date32" -> new DateType(name, 4, false);
            case "DateTime" -> new DateTimeType(name, 4, 0, zone(arguments, 0), false);
            case "DateTime64" -> new DateTimeType(name, 8, number(arguments.get(0)), zone(arguments, 1), false);
            case "Enum8" -> new EnumType(name, 1, enumValues(arguments));
            case "Enum16" -> new EnumType(name, 2, enumValues(arguments));
            case "UUID" -> new UuidType(name);
            case "FixedString" -> new FixedStringType(name, number(arguments.get(0)));
            case "String" -> new StringType(name);
            case "IPv4" -> new AddressType(name, 4);
            case "IPv6" -> new AddressType(name, 16);
            case "SimpleAggregateFunction" -> parse(arguments.get(1));
            case "Tuple" -> arguments.isEmpty() ? unknown(name, "String") : tuple(arguments);
            case "Nested" -> array(tuple(arguments));
            case "Nullable" -> nullable(parse(arguments.get(0)), name);
            case "LowCardinality" -> {
                DataType inner = parse(arguments.get(0));
                yield new LowCardinalityType("LowCardinality(" + inner.name() + ")", inner);
            }
            case "Array" -> array(parse(arguments.get(0)));
            case "Map" -> {
                DataType key = parse(arguments.get(0));
                DataType value = parse(arguments.get(1));
                yield new MapType("Map(" + key.name() + ", " + value.name() + ")", key, value);
            }
            case "BFloat16" -> unknown(name, "Float32");
            case "QBit" -> unknown(name, "Array(Float64)");
            case "Variant", "Dynamic" -> unknown(name, "Nullable(String)");
            default -> SHAPES.containsKey(name) ? parse(Tokens.of(SHAPES.get(name))) : unknown(name, "String");
        };
    }

    private DataType unknown(String name, String carrier) {
        if (!carriesUnknown) {
            throw new UnsupportedTypeException(name);
        }
        return parse(Tokens.of(carrier));
    }

    private DataType nullable(DataType inner, String name) {
        return inner.isScalar()
                ? new NullableType("Nullable(" + inner.name() + ")", inner)
                : unknown(name, "Nullable(String)");
    }

    private static DataType array(DataType element) {
        return new ArrayType("Array(" + element.name() + ")", element);
    }

    private DataType tuple(List<Tokens> elements) {
        List<String> names = new ArrayList<>();
        List<DataType> types = new ArrayList<>();
        StringJoiner name = new StringJoiner(", ", "Tuple(", ")");
        for (Tokens element : elements) {
            boolean named = element.size() > 1 && !element.is(1, "(");
            DataType type = parse(named ? element.from(1) : element);
            types.add(type);
            names.add(named ? element.get(0).value() : Integer.toString(types.size()));
            name.add(named ? element.get(0).source() + " " + type.name() : type.name());
        }
        return new TupleType(name.toString(), List.copyOf(names), List.copyOf(types));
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
