package io.sluice.core.commit;

import static java.util.stream.Collectors.toSet;

import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import io.sluice.core.protocol.Load;
import io.sluice.core.sql.TableName;
import io.sluice.core.stage.LoadLog;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The cluster's rebalances, beside the journal of loads. It says who drives each, and keeps overwrites apart from moves.
 * The state of each move is in the ledgers of its nodes.
 */
public record RebalanceJournal(Keepers keepers) {
    /** A living driver writes far more often. */
    public static final Duration SILENCE = Duration.ofSeconds(30);

    private static final String SUBJECT = "rebalance";
    private static final int LISTED_RUNS = 20;

    /** An entry's id is the epoch of the driver that wrote it. */
    public enum Event {
        /** With the {@link Header}. */
        BEGUN,
        /** With the {@link Driver}. */
        TAKEN,
        /** With the identities of nodes that may be given moves. */
        ENLISTED,
        /** With the {@link Progress}. */
        ALIVE,
        /** With the run of a load, until whose end no part will be in transit. */
        YIELDED,
        /** With a text that the operator must read. */
        WARNED,
        /** With the {@link Stop}. */
        STOPPED,
        /** With a text that says how. */
        ENDED
    }

    /**
     * @param tables the local tables whose rows move
     * @param guarded those, and the tables whose views feed them
     * @param goal JSON that the rebalancer reads
     */
    public record Header(String cluster, List<TableName> tables, List<TableName> guarded, String goal) {}

    public record Driver(String token, String host, long pid) {}

    /** @param longestGapMicros in which a reader could miss a part */
    public record Progress(long moves, long bytes, long plannedBytes, long longestGapMicros) {
        public static final Progress NONE = new Progress(0, 0, 0, 0);
    }

    /** @param settled whether every move was finished or undone */
    public record Stop(boolean settled, String reason) {}

    /**
     * @param drivers of the latest epoch; several only if they raced
     * @param nodes enlisted in any epoch
     * @param stop of the latest epoch
     */
    public record Run(
            String token,
            Header header,
            int epoch,
            List<Driver> drivers,
            Set<String> nodes,
            Progress progress,
            Set<String> yielded,
            List<String> warnings,
            @Nullable Stop stop,
            @Nullable String end,
            long quietSeconds) {
        /** Whether its driver has neither stopped nor fallen silent. */
        public boolean isDriven() {
            return end == null && stop == null && quietSeconds < SILENCE.toSeconds();
        }
    }

    /** The cluster of each rebalance that this node was told of. */
    public static List<String> clusters(LoadLog log) {
        return LoadLog.details(log.read(List.of(SUBJECT), "event = 'BEGUN'"), Event.BEGUN, Header.class)
                .map(Header::cluster)
                .distinct()
                .toList();
    }

    /** Lets a caller find the run from this node, though it may be no keeper. */
    public static void announce(LoadLog log, String run, Header header) {
        log.add(SUBJECT, "0", run, Event.BEGUN.name(), header);
    }

    public void write(String run, int epoch, Event event, Object detail) {
        keepers.add(SUBJECT, Integer.toString(epoch), run, event.name(), detail);
    }

    /** The runs that have not ended and the latest that have, oldest first. */
    public List<Run> runs() {
        String lastBeat =
                "(event != 'ALIVE' OR (run, time) IN (SELECT run, max(time) FROM own WHERE event = 'ALIVE' GROUP BY run))";
        return keepers.runs(List.of(SUBJECT), LoadLog.recent(LISTED_RUNS) + " AND " + lastBeat).stream()
                .flatMap(entries -> LoadLog.details(entries, Event.BEGUN, Header.class)
                        .limit(1)
                        .map(header -> run(header, entries)))
                .toList();
    }

    /** An overwrite that has written that it is committing would miss a part that is between two shards. */
    void awaitYield(Load load) {
        keepers.access().retry().run(() -> {
            for (Run run : runs()) {
                Stop stop = run.stop();
                if (run.end() == null
                        && run.header().guarded().contains(load.table())
                        && !run.yielded().contains(load.run())
                        && (stop == null || !stop.settled())) {
                    throw run.isDriven()
                            ? new HttpException(
                                    HttpException.BUSY,
                                    "a rebalance of " + load.table() + " has not paused for the overwrite")
                            : new SluiceException(
                                    "a rebalance of " + load.table()
                                            + " was cut off, perhaps with rows in transit; run `sluice rebalance resume` or `rollback` first");
                }
            }
        });
    }

    private static Run run(Header header, List<LoadLog.Entry> entries) {
        int epoch = entries.stream()
                .mapToInt(entry -> Integer.parseInt(entry.id()))
                .max()
                .orElseThrow();
        List<LoadLog.Entry> latest = entries.stream()
                .filter(entry -> Integer.parseInt(entry.id()) == epoch)
                .toList();
        return new Run(
                entries.get(0).run(),
                header,
                epoch,
                LoadLog.details(latest, Event.TAKEN, Driver.class).distinct().toList(),
                LoadLog.details(entries, Event.ENLISTED, String[].class)
                        .flatMap(Arrays::stream)
                        .collect(toSet()),
                LoadLog.details(entries, Event.ALIVE, Progress.class)
                        .max(Comparator.comparingLong(Progress::moves).thenComparingLong(Progress::plannedBytes))
                        .orElse(Progress.NONE),
                LoadLog.details(entries, Event.YIELDED, String.class).collect(toSet()),
                LoadLog.details(entries, Event.WARNED, String.class).distinct().toList(),
                LoadLog.details(latest, Event.STOPPED, Stop.class).findFirst().orElse(null),
                LoadLog.details(entries, Event.ENDED, String.class).findFirst().orElse(null),
                LoadLog.quietSeconds(entries));
    }
}
