package io.sluice.doris.load;

import io.sluice.core.commit.Access;
import io.sluice.core.load.ColumnInputs;
import io.sluice.core.plan.ColumnNames;
import io.sluice.core.sql.TableName;
import io.sluice.doris.Doris;
import io.sluice.doris.rows.Batches;
import io.sluice.doris.rows.Encoder;
import io.sluice.doris.table.Mapping;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * All that a task needs to know, small enough to send with it.
 *
 * @param zone Doris's {@code time_zone}, in which an instant becomes a DATETIME
 * @param temporary the partitions that take the rows; empty for the table's own
 */
record Plan(
        Doris doris,
        TableName table,
        Access access,
        Mapping mapping,
        ColumnNames names,
        String zone,
        String now,
        List<String> temporary)
        implements Serializable {
    Plan into(List<Commit.Swap> swaps, String time) {
        return new Plan(
                doris,
                table,
                access,
                mapping,
                names,
                zone,
                time,
                swaps.stream().map(Commit.Swap::temporary).toList());
    }

    ColumnInputs inputs() {
        return mapping.inputs(names, zone, now);
    }

    Batches batches(Batches.Reader reader) {
        return new Batches(mapping, inputs(), reader);
    }

    StreamLoad client() {
        return new StreamLoad(doris, table, access);
    }

    Map<String, String> headers(Encoder.Encoding encoding) {
        Map<String, String> headers = new HashMap<>(
                Map.of("format", encoding.label(), "columns", mapping.columns(mapping.names()), "timezone", zone));
        if (encoding == Encoder.Encoding.JSON) {
            headers.put("read_json_by_line", "true");
        }
        if (!temporary.isEmpty()) {
            headers.put("temporary_partitions", String.join(",", temporary));
        }
        return headers;
    }
}
