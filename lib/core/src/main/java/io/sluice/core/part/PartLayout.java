package io.sluice.core.part;

import io.sluice.core.type.Column;
import java.io.Serializable;
import java.util.List;
import java.util.Set;

/**
 * What a table asks of its parts.
 *
 * @param declaredTypes each column's type as the table spells it
 * @param codecs one for each column
 * @param minMaxColumns the columns that the partition key reads
 */
public record PartLayout(
        List<Column> columns,
        List<String> declaredTypes,
        List<Codec> codecs,
        Codec defaultCodec,
        Set<String> minMaxColumns,
        int granuleMaxRows,
        long granuleMaxBytes)
        implements Serializable {
    public PartLayout withGranuleRows(int rows) {
        return new PartLayout(columns, declaredTypes, codecs, defaultCodec, minMaxColumns, rows, granuleMaxBytes);
    }
}
