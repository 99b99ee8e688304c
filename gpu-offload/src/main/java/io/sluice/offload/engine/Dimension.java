package io.sluice.offload.engine;

import io.sluice.analysis.scan.Keys;
import io.sluice.offload.condition.RowFilter;
import io.sluice.offload.store.CodeColumn;
import io.sluice.offload.store.Segment;
import java.util.List;

/**
 * What an expression over one column gives for each of its codes.
 *
 * @param groups for each code, an index into the labels
 */
public record Dimension(int column, int[] groups, List<String> labels) {
    public RowFilter rowsOf(String label) {
        int group = labels.indexOf(label);
        byte[] accepted = new byte[groups.length];
        for (int code = 0; code < groups.length; code++) {
            accepted[code] = (byte) (groups[code] == group ? 1 : 0);
        }
        return RowFilter.Codes.of(column, accepted);
    }

    Keys keys(Segment segment) {
        CodeColumn codes = segment.column(column);
        return new Keys(row -> groups[codes.code(row)], codes.constantPerUser());
    }
}
