package io.sluice.bridge;

import io.sluice.core.SluiceException;
import io.sluice.core.sql.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A table that the sidecar holds. The definition is stored in the dataset's views, which send it with every call, so
 * a sidecar has no state to lose.
 *
 * @param format the version of this record; 1
 * @param columns further columns, Map keys and JSON paths that conditions may read
 * @param dictionaries those that conditions may read, as {@code database.name}
 * @param residentDays how many days before today stay in memory; 0 for all
 * @param audiences the database that holds them; empty for none
 */
public record Dataset(
        int format,
        TableName table,
        String userColumn,
        String timeColumn,
        String eventColumn,
        List<String> columns,
        List<String> dictionaries,
        int residentDays,
        String audiences) {
    private static final int FORMAT = 1;

    public Dataset {
        if (format != FORMAT) {
            throw new SluiceException("the dataset has format " + format + ", which needs a later version of Sluice");
        }
        if (new HashSet<>(List.of(userColumn, timeColumn, eventColumn)).size() < 3) {
            throw new SluiceException("the user, time and event columns must be three different columns");
        }
        if (residentDays < 0) {
            throw new SluiceException("the number of resident days cannot be negative");
        }
        audiences = Objects.requireNonNullElse(audiences, "");
        columns = columns.stream()
                .distinct()
                .filter(column -> !List.of(userColumn, timeColumn, eventColumn).contains(column))
                .toList();
        dictionaries = dictionaries.stream()
                .map(name -> name.contains(".") ? name : table.database() + "." + name)
                .toList();
    }

    public static Dataset of(
            TableName table, String userColumn, String timeColumn, String eventColumn, List<String> columns) {
        return new Dataset(FORMAT, table, userColumn, timeColumn, eventColumn, columns, List.of(), 0, "");
    }

    public Dataset with(List<String> otherColumns, List<String> otherDictionaries, int otherDays) {
        return new Dataset(
                FORMAT,
                table,
                userColumn,
                timeColumn,
                eventColumn,
                otherColumns,
                otherDictionaries,
                otherDays,
                audiences);
    }

    public Dataset withAudiences(String database) {
        return new Dataset(
                FORMAT, table, userColumn, timeColumn, eventColumn, columns, dictionaries, residentDays, database);
    }

    /** The user, time and event columns in that order, and then the others. */
    public List<String> allColumns() {
        return Stream.concat(Stream.of(userColumn, timeColumn, eventColumn), columns.stream())
                .toList();
    }
}
