package io.sluice.spark.run;

import io.sluice.command.LoadFlags;
import io.sluice.command.LoadSummary;
import io.sluice.command.Timing;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Server;
import io.sluice.core.load.LoadRun;
import io.sluice.core.plan.LoadSettings;
import io.sluice.doris.Doris;
import io.sluice.doris.load.DorisLoad;
import io.sluice.doris.load.DorisSettings;
import java.util.function.Supplier;

/** A table in ClickHouse or in Doris, which has been read and found loadable. */
public interface Destination extends AutoCloseable {
    /** @param clock says how long it took */
    LoadSummary load(SparkInput input, Supplier<Timing> clock);

    @Override
    default void close() {}

    /** Refuses options that are for the other database, without calling this one. */
    static void check(Server server, LoadFlags flags) {
        var unused = server instanceof ClickHouse entry ? flags.settings(entry) : flags.settings((Doris) server);
    }

    static Destination open(Server server, LoadFlags flags) {
        if (server instanceof ClickHouse entry) {
            LoadSettings settings = flags.settings(entry);
            LoadRun run = new LoadRun(settings);
            return (input, clock) -> LoadSummary.of(settings.table(), run.run(input), clock.get());
        }
        DorisSettings settings = flags.settings((Doris) server);
        DorisLoad load = new DorisLoad(settings);
        return new Destination() {
            @Override
            public LoadSummary load(SparkInput input, Supplier<Timing> clock) {
                return LoadSummary.of(settings.table(), load.run(input), clock.get());
            }

            @Override
            public void close() {
                load.close();
            }
        };
    }
}
