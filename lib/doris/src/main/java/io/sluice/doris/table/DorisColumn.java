package io.sluice.doris.table;

import io.sluice.core.SluiceException;
import io.sluice.core.sql.TableName;
import io.sluice.core.table.ColumnDefinition;
import io.sluice.core.type.Column;
import io.sluice.core.value.ValueKind;
import io.sluice.core.value.ValueWriter;
import io.sluice.doris.DorisSql;
import io.sluice.doris.Frontend;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * @param nullable whether a load may send NULL, which for AUTO_INCREMENT asks for the next number
 * @param otherwise its default as text
 */
public record DorisColumn(
        String name,
        String type,
        boolean nullable,
        @Nullable String otherwise,
        boolean generated) implements Serializable {
    public static List<DorisColumn> read(Frontend frontend, TableName table) {
        return frontend.query("DESCRIBE " + DorisSql.table(table)).stream()
                .map(row -> new DorisColumn(
                        row.text("Field"),
                        row.text("Type"),
                        row.text("Null").equalsIgnoreCase("yes")
                                || row.text("Extra").contains("AUTO_INCREMENT"),
                        row.cells().get("Default"),
                        row.text("Extra").contains("GENERATED")))
                .toList();
    }

    /** A column of the input that only an expression reads. */
    static DorisColumn ofText(String name) {
        return new DorisColumn(name, "text", true, null, false);
    }

    public Column held() {
        return new Column(name, new DorisTypes(type).next(nullable));
    }

    boolean suitsArrow() {
        DorisTypes types = new DorisTypes(type);
        var unused = types.next(nullable);
        return !types.isCarried();
    }

    public ColumnDefinition definition() {
        String kind = generated ? "MATERIALIZED" : otherwise == null ? "" : "DEFAULT";
        return new ColumnDefinition(name, type, kind, "", "", false);
    }

    /** @param now the text of the load's own time, so that a rerun makes the same rows */
    void addOmitted(ValueWriter writer, String now) {
        if (otherwise != null) {
            boolean current = type.regionMatches(true, 0, "date", 0, 4) && otherwise.matches("(?i)current_.*");
            boolean day = otherwise.equalsIgnoreCase("current_date") || !writer.accepts(ValueKind.INSTANT);
            writer.addText(!current ? otherwise : day ? now.substring(0, now.indexOf('T')) : now);
        } else if (nullable) {
            writer.addNull();
        } else {
            throw new SluiceException(
                    "the input has no value for the column " + name + ", which is NOT NULL and has no default");
        }
    }
}
