package io.sluice.core.part;

import io.sluice.core.type.Column;
import java.io.Serializable;
import java.util.List;
import java.util.Set;

/**
 * What a table asks of its parts.
 *
 * @param codecs one for each column
 * @param minMaxColumns the columns that the partition key reads
 */
public record PartLayout(
        List<Column> columns,
        List<Codec> codecs,
        Codec defaultCodec,
        Set<String> minMaxColumns,
        int granuleMaxRows,
        long granuleMaxBytes)
        implements Serializable {}
