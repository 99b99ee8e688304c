package io.sluice.doris.table;

import io.sluice.core.SluiceException;
import io.sluice.core.type.DataType;
import io.sluice.core.type.DataType.ArrayType;
import io.sluice.core.type.DataType.BoolType;
import io.sluice.core.type.DataType.DateTimeType;
import io.sluice.core.type.DataType.DateType;
import io.sluice.core.type.DataType.DecimalType;
import io.sluice.core.type.DataType.FloatType;
import io.sluice.core.type.DataType.IntegerType;
import io.sluice.core.type.DataType.MapType;
import io.sluice.core.type.DataType.NullableType;
import io.sluice.core.type.DataType.StringType;
import io.sluice.core.type.DataType.TupleType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a type as DESCRIBE spells it. Those that Sluice does not convert are carried as text. */
final class DorisTypes {
    private static final Pattern NAME = Pattern.compile(
            "\\s*(\\w+?)(?:v[123])?\\b(?:\\(\\s*(\\d*)[^),]*,?\\s*(\\d*)\\))?", Pattern.CASE_INSENSITIVE);
    private static final List<String> INTEGERS = List.of("tinyint", "smallint", "int", "bigint", "largeint");

    private final String text;
    private int at;
    private boolean carried;

    DorisTypes(String text) {
        this.text = text;
    }

    /** Whether Doris has to parse some of it from text, which it does not do for Arrow. */
    boolean isCarried() {
        return carried;
    }

    /** Doris makes these only through a function. */
    static boolean isState(String type) {
        return type.matches("(?i)(bitmap|hll|quantile_state|agg_state)\\b.*");
    }

    DataType next(boolean nullable) {
        Matcher type = NAME.matcher(text).region(at, text.length());
        if (!type.lookingAt()) {
            throw new SluiceException("the type " + text + " is not understood");
        }
        int start = at;
        at = type.end();
        String kind = type.group(1).toLowerCase(Locale.ROOT);
        if (Set.of("array", "map", "struct").contains(kind)) {
            return structure(kind, start);
        }
        DataType scalar = scalar(kind, type.group().strip(), number(type.group(2)), number(type.group(3)));
        return nullable ? new NullableType(scalar.name(), scalar) : scalar;
    }

    private DataType scalar(String kind, String name, int first, int second) {
        if (INTEGERS.contains(kind)) {
            return new IntegerType(1 << INTEGERS.indexOf(kind), true);
        }
        return switch (kind) {
            case "boolean" -> new BoolType(name);
            case "float" -> new FloatType(name, 4);
            case "double" -> new FloatType(name, 8);
            case "decimal" -> new DecimalType(name, first, second);
            case "date" -> new DateType(name, 4, true);
            case "datetime" -> new DateTimeType(name, 8, first, "", true);
            default -> {
                carried |= !Set.of("char", "varchar", "text", "string").contains(kind);
                yield new StringType(name);
            }
        };
    }

    private DataType structure(String kind, int start) {
        List<String> names = new ArrayList<>();
        List<DataType> children = new ArrayList<>();
        while (at < text.length() && text.charAt(at++) != '>') {
            if (kind.equals("struct")) {
                int colon = Math.max(at, text.indexOf(':', at));
                names.add(text.substring(at, colon).strip());
                at = colon + 1;
            }
            children.add(next(!kind.equals("map") || !children.isEmpty()));
        }
        String name = text.substring(start, at).strip();
        return switch (kind) {
            case "array" -> new ArrayType(name, children.get(0));
            case "map" -> new MapType(name, children.get(0), children.get(1));
            default -> new TupleType(name, names, children);
        };
    }

    private static int number(@Nullable String digits) {
        return digits == null || digits.isEmpty() ? 0 : Integer.parseInt(digits);
    }
}
