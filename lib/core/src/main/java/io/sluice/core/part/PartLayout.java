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
 * @param minWideBytes a smaller part is Compact, and so has a few files however many columns there are
 */
public record PartLayout(
        List<Column> columns,
        List<String> declaredTypes,
        List<Codec> codecs,
        Codec defaultCodec,
        Set<String> minMaxColumns,
        int granuleMaxRows,
        long granuleMaxBytes,
        long minWideBytes)
        implements Serializable {
    public PartLayout with(int granuleRows, boolean wide) {
        return new PartLayout(
                columns,
                declaredTypes,
                codecs,
                defaultCodec,
                minMaxColumns,
                granuleRows,
                granuleMaxBytes,
                wide ? 0 : Long.MAX_VALUE);
    }
}
