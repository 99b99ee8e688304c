package io.sluice.doris.load;

import io.sluice.core.commit.Access;
import io.sluice.core.plan.ColumnNames;
import io.sluice.core.sql.TableName;
import io.sluice.doris.Doris;
import io.sluice.doris.rows.Encoder;
import java.util.Map;
import java.util.Optional;

/**
 * What the user asked for.
 *
 * @param loadId empty for a load without a name
 * @param derived an expression in Doris's SQL for each column that it names
 * @param encoding empty to let the table decide
 * @param maxBytesPerSecond for all tasks together; 0 for no limit
 */
public record DorisSettings(
        Doris doris,
        TableName table,
        String loadId,
        boolean overwrites,
        Access access,
        String workDatabase,
        ColumnNames names,
        Map<String, String> derived,
        Optional<Encoder.Encoding> encoding,
        Forgotten forgotten,
        long maxBytesPerSecond) {
    /** What to make of a transaction that a cut-off run was committing, and that Doris no longer remembers. */
    public enum Forgotten {
        STOP,
        COMMITTED,
        ABORTED
    }
}
