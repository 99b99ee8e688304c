package io.sluice.rebalance.plan;

import io.sluice.core.SluiceException;
import io.sluice.core.sql.TableName;
import io.sluice.rebalance.pack.Packer;
import java.util.List;

/**
 * What the operator asked for. A run plans again by it when parts have changed.
 *
 * @param tables Distributed tables, as {@link TableName#parse} reads them; empty for a database
 * @param only whether to leave out the tables that must move with these
 * @param drain shards, counted from 1
 * @param keepFreeBytes on each shard; a tenth of what is free stays so in any case
 * @param acceptsFinalChanges whether rows of a folding table may end up folded otherwise
 */
public record Goal(
        List<String> tables,
        String database,
        boolean only,
        double targetCv,
        List<Integer> drain,
        List<Packer> planners,
        long minAgeSeconds,
        long keepFreeBytes,
        boolean acceptsFinalChanges) {
    public static final double USUAL_CV = 0.02;

    /** For one table and its companions, with every part old enough. */
    public static Goal of(TableName table) {
        return new Goal(List.of(table.sql()), "", false, USUAL_CV, List.of(), List.of(Packer.values()), 0, 0, false);
    }

    public Goal {
        if (tables.isEmpty() == database.isEmpty()) {
            throw new SluiceException("name either tables or a database");
        }
        if (!(targetCv >= 0 && targetCv < 100) || planners.isEmpty()) {
            throw new SluiceException("a plan needs a planner, and a target CV such as 0.02");
        }
    }
}
