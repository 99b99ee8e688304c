package io.sluice.core.plan;

import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * What becomes of the input's columns before they are matched to the table's.
 *
 * @param renamed from the input's name to the table's
 * @param skipsUnknown whether one that the table lacks is left out, and not an error
 */
public record ColumnNames(Map<String, String> renamed, List<String> skipped, boolean skipsUnknown)
        implements Serializable {
    public static final ColumnNames AS_THEY_ARE = new ColumnNames(Map.of(), List.of(), false);
}
