package io.sluice.core.plan;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Access;
import io.sluice.core.protocol.Mode;
import io.sluice.core.protocol.Route;
import io.sluice.core.sql.TableName;
import java.util.Optional;

/**
 * What the user asked for.
 *
 * @param loadId empty for a load without a name
 * @param route empty to let the table decide
 * @param maxBytesPerSecond for all tasks together; 0 for no limit
 */
public record LoadSettings(
        ClickHouse entry,
        TableName table,
        String loadId,
        Mode mode,
        Optional<Route> route,
        Access access,
        String workDatabase,
        ColumnNames names,
        long maxBytesPerSecond) {
    /** By the best route, with the columns' own names and no limit. */
    public static LoadSettings plain(
            ClickHouse entry, TableName table, String loadId, Mode mode, Access access, String workDatabase) {
        return new LoadSettings(
                entry, table, loadId, mode, Optional.empty(), access, workDatabase, ColumnNames.AS_THEY_ARE, 0);
    }
}
