package io.sluice.audience;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Access;
import io.sluice.core.commit.Loads;
import io.sluice.core.load.LoadRun;
import io.sluice.core.load.Task;
import io.sluice.core.plan.LoadSettings;
import io.sluice.core.protocol.Mode;
import io.sluice.core.sql.TableName;
import java.util.List;
import java.util.function.Function;

/** Loads what follows from buckets through the bulk loader. */
public record Loading(ClickHouse entry, Access access, String workDatabase) {
    /** @param id empty for none */
    LoadRun.Report load(TableName table, String id, Function<Task, List<Task.Result>> rows) {
        LoadSettings settings = LoadSettings.plain(entry, table, id, Mode.APPEND, access, workDatabase);
        // With one digest for all, another writer's load with this id counts as a repeat.
        return new LoadRun(settings).run(LoadRun.Input.of("buckets", rows));
    }

    /** How many have begun under an id. */
    long runs(TableName table, String id) {
        return Loads.of(entry, table, access, workDatabase).list().stream()
                .filter(run -> run.id().equals(id))
                .count();
    }
}
