package io.sluice.doris.model;

import io.sluice.core.SluiceException;
import io.sluice.core.sql.Sql;
import io.sluice.doris.DorisSql;
import java.util.Locale;
import java.util.regex.Pattern;

/** A column as the user describes it: {@code name} or {@code name:type}. */
public record Field(String name, String type) {
    private static final Pattern TYPE = Pattern.compile(
            "BOOLEAN|(TINY|SMALL|BIG|LARGE)?INT|DOUBLE|DATE|(VAR)?CHAR\\(\\d{1,5}\\)|DECIMAL\\(\\d\\d?, ?\\d\\d?\\)");

    public static Field parse(String text, String usualType) {
        String[] parts = text.split(":", 2);
        String type = parts.length == 1 ? usualType : parts[1].strip().toUpperCase(Locale.ROOT);
        if (parts[0].isBlank() || !TYPE.matcher(type).matches()) {
            throw new SluiceException(Sql.literal(text)
                    + " is not a name with a type such as int, bigint, double, decimal(18,2) or varchar(32)");
        }
        return new Field(parts[0].strip(), type);
    }

    boolean isVarchar() {
        return type.startsWith("VARCHAR");
    }

    boolean isNumber() {
        return type.matches(".*INT|DOUBLE|DECIMAL.*");
    }

    String sql() {
        return DorisSql.identifier(name);
    }
}
