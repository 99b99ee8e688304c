package io.sluice.offload.engine;

import io.sluice.analysis.scan.Keys;
import io.sluice.offload.store.CodeColumn;
import io.sluice.offload.store.Segment;
import java.util.List;

/**
 * What an expression over one column gives for each of its codes.
 *
 * @param groups for each code, an index into the labels
 */
public record Dimension(int column, int[] groups, List<String> labels) {
    Keys keys(Segment segment) {
        CodeColumn codes = segment.column(column);
        return new Keys(row -> groups[codes.code(row)], codes.constantPerUser());
    }
}
