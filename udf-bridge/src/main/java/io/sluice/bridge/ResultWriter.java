package io.sluice.bridge;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.sluice.analysis.query.Arguments;
import io.sluice.analysis.query.Field;
import io.sluice.analysis.query.View;
import io.sluice.analysis.scan.Totals;
import io.sluice.core.Json;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.sql.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A view's rows as RowBinary. A list of users is too long to repeat the engine and the arguments in each. */
public final class ResultWriter {
    private ResultWriter() {}

    /** @param audience empty if the stored view has no such column */
    public static byte[] write(
            View view,
            Stream<List<@Nullable Object>> rows,
            String engine,
            Arguments arguments,
            Optional<String> audience) {
        ByteSink echo = new ByteSink();
        if (view != View.FUNNEL_USERS) {
            Map<String, Object> shown = new LinkedHashMap<>();
            arguments.values().forEach((name, values) -> shown.put(name, values.size() == 1 ? values.get(0) : values));
            echo.writeString(engine);
            echo.writeString(Json.write(shown));
        }
        audience.ifPresent(echo::writeString);
        List<Field> fields = view.fields();
        ByteSink out = new ByteSink();
        rows.forEach(row -> {
            for (int i = 0; i < fields.size(); i++) {
                write(fields.get(i).type(), row.get(i), out);
            }
            out.write(echo.array(), 0, echo.size());
        });
        return out.toByteArray();
    }

    public static byte[] write(List<ShardStatus> shards) {
        ByteSink out = new ByteSink();
        shards.forEach(shard -> out.writeString(Json.write(shard)));
        return out.toByteArray();
    }

    static String structure(View view, String userType) {
        String own = view.fields().stream()
                .map(field -> Sql.identifier(field.name()) + " " + typeName(field.type(), userType))
                .collect(joining(", "));
        return view == View.FUNNEL_USERS
                ? own + ", audience String"
                : own + ", engine String, arguments String, audience String";
    }

    public static void writeText(String bytes, ByteSink out) {
        out.writeVarint(bytes.length());
        out.write(bytes.getBytes(ISO_8859_1), 0, bytes.length());
    }

    private static String typeName(Field.Type type, String userType) {
        return switch (type) {
            case TEXT -> "String";
            case LABELS -> "Array(Nullable(String))";
            case STEP -> "Int32";
            case COUNT -> "UInt64";
            case NUMBER -> "Nullable(Float64)";
            case TIME -> "DateTime64(0)";
            case OPTIONAL_TIME -> "Nullable(DateTime64(0))";
            case USER -> userType;
        };
    }

    private static void write(Field.Type type, @Nullable Object value, ByteSink out) {
        boolean absent = value == null || (value instanceof Double number && number.isNaN());
        if (type == Field.Type.NUMBER || type == Field.Type.OPTIONAL_TIME) {
            out.writeByte(absent ? 1 : 0);
        }
        if (value instanceof String text) {
            writeText(text, out);
        } else if (value instanceof List<?> labels) {
            out.writeVarint(labels.size());
            for (Object label : labels) {
                out.writeByte(Totals.Key.NULL.equals(label) ? 1 : 0);
                write(Field.Type.TEXT, Totals.Key.NULL.equals(label) ? null : label, out);
            }
        } else if (value instanceof byte[] user) {
            out.write(user, 0, user.length);
        } else if (value instanceof Number number && !absent) {
            out.writeNumber(
                    number instanceof Double real ? Double.doubleToLongBits(real) : number.longValue(),
                    type == Field.Type.STEP ? 4 : 8);
        }
    }
}
