package io.sluice.core.plan;

import io.sluice.core.part.PartLayout;
import io.sluice.core.protocol.Load;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * All that a task needs to know of the table, small enough to send with it.
 *
 * @param checksNested whether arrays named {@code n.x} must have one length
 */
public record LoadPlan(
        Load load,
        PartLayout layout,
        RowRules rules,
        RowKeys keys,
        @Nullable Replacing replacing,
        ColumnNames names,
        String serverZone,
        boolean checksNested)
        implements Serializable {}
