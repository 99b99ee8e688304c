package io.sluice.receive;

import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ClickHouseException;
import io.sluice.core.commit.StagedPart;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import java.io.IOException;
import java.time.Duration;

/**
 * Attaches staged parts at most once each. The engine renames a directory to {@code attaching_<name>} and then into
 * the table, so once no earlier attempt is running, the directory says what is left to do.
 */
record Attacher(ClickHouse node, TableName table, Staging staging) {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final int MAX_POLLS = 600;

    /** @param resumed whether an earlier attempt may have been made */
    void attach(StagedPart part, boolean resumed) throws IOException {
        String directory = staging.name(part.upload());
        ClickHouse attempt = node.with("query_id", directory).with("replace_running_query", 0);
        if (resumed) {
            awaitEarlier(attempt);
            staging.recover(part.upload());
            if (!staging.has(part.upload())) {
                return;
            }
        }
        // Level 0, as a fresh INSERT has; the engine assigns the block numbers.
        attempt.execute("ALTER TABLE %s ATTACH PART %s FROM %s"
                .formatted(table.sql(), Sql.literal(part.partitionId() + "_1_1_0"), Sql.literal(directory)));
    }

    /** The engine refuses a query id that is in use, which unlike system.processes takes no grant to find out. */
    private static void awaitEarlier(ClickHouse attempt) {
        for (int polls = 0; ; polls++) {
            try {
                attempt.query("SELECT 1");
                return;
            } catch (ClickHouseException e) {
                if (e.code() != ClickHouseException.QUERY_ID_IN_USE || polls == MAX_POLLS) {
                    throw e;
                }
                Parallel.sleep(POLL);
            }
        }
    }
}
