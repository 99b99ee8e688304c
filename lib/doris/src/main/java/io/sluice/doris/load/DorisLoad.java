package io.sluice.doris.load;

import static java.util.stream.Collectors.toSet;

import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import io.sluice.core.commit.Committer;
import io.sluice.core.protocol.Names;
import io.sluice.doris.DorisSql;
import io.sluice.doris.Frontend;
import io.sluice.doris.rows.Encoder;
import io.sluice.doris.table.DorisColumn;
import io.sluice.doris.table.Mapping;
import io.sluice.doris.table.Partitioning;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The driver of one load. Tasks prepare a transaction each; a record in the journal then decides on exactly those; and
 * this run, or a later one with the same id, commits them.
 */
public final class DorisLoad implements AutoCloseable {
    /** Their record must fit a STRING, which is a megabyte by default. */
    private static final int MAX_TASKS = 4000;

    private static final int NAME_CHARS = 12;

    /** @param repeated whether an earlier run had done it all, so that this one added nothing */
    public record Report(String loadId, Commit commit, Encoder.Encoding encoding, boolean repeated) {}

    private final DorisSettings settings;
    private final String run = Names.newToken().substring(0, NAME_CHARS);
    private final Frontend frontend;
    private final String definition;
    private final Plan plan;
    private final @Nullable Partitioning partitioning;
    private final Commits journal;
    private final TemporaryPartitions temporary;
    private final Uploads uploads;
    private boolean deciding;
    private boolean abandoned;

    /** Reads the table, and refuses what cannot be loaded rightly. Changes nothing. */
    public DorisLoad(DorisSettings settings) {
        this.settings = settings;
        frontend = new Frontend(settings.doris(), settings.access().patience());
        try {
            new StreamLoad(settings.doris(), settings.table(), settings.access()).checkFrontend();
            Mapping mapping = Mapping.of(DorisColumn.read(frontend, settings.table()), settings.derived());
            definition = frontend.query("SHOW CREATE TABLE " + DorisSql.table(settings.table()))
                    .get(0)
                    .text("Create Table");
            partitioning = settings.overwrites() ? Partitioning.parse(settings.table(), definition) : null;
            String zone = frontend.query("SELECT @@time_zone AS `zone`")
                    .get(0)
                    .text("zone")
                    .replace("CST", "Asia/Shanghai");
            String now = OffsetDateTime.now(ZoneId.of(zone, ZoneId.SHORT_IDS))
                    .truncatedTo(ChronoUnit.MICROS)
                    .format(DateTimeFormatter.ISO_OFFSET_DATE_TIME);
            plan = new Plan(
                    settings.doris(),
                    settings.table(),
                    settings.access(),
                    mapping,
                    settings.names(),
                    zone,
                    now,
                    List.of());
            if (!mapping.suitsArrow() && settings.encoding().equals(Optional.of(Encoder.Encoding.ARROW))) {
                throw new SluiceException(
                        "Doris takes Arrow neither with derived columns nor for types such as JSON, VARIANT and IPV6");
            }
        } catch (RuntimeException e) {
            frontend.close();
            throw e;
        }
        journal = new Commits(frontend, settings, settings.loadId().isEmpty() ? Names.newToken() : settings.loadId());
        temporary = new TemporaryPartitions(
                frontend,
                settings.table(),
                settings.access().retry(),
                "sluice_" + journal.key().substring(0, NAME_CHARS) + "_");
        uploads = new Uploads(settings, plan, "sluice_" + journal.key() + "_" + run);
    }

    /** A failure's message says whether anything was loaded. */
    public Report run(Tasks input) {
        Optional<Commit> earlier;
        try {
            input.check(plan::inputs);
            if (input.count() > MAX_TASKS) {
                throw new SluiceException("a load into Doris has at most " + MAX_TASKS + " tasks, not " + input.count()
                        + "; load less at a time");
            }
            earlier = journal.open(definition);
        } catch (SluiceException e) {
            throw Committer.nothingLoaded(e);
        }
        Commit commit = earlier.orElseGet(() -> decide(input));
        boolean own = commit.run().equals(run);
        if (!own
                && (commit.overwrites() != settings.overwrites()
                        || !commit.input()
                                .equals(input.digest()
                                        .orElseGet(() ->
                                                digest(survey(input, plan.into(List.of(), commit.now()), null).stream()
                                                        .mapToLong(Survey.Result::digest)))))) {
            throw new SluiceException(
                    "load " + journal.loadId()
                            + " was begun with other input or in another mode; nothing more was loaded, so give this load another id");
        }
        return new Report(
                journal.loadId(),
                pending("is decided, but not all committed", () -> finish(commit, input)),
                uploads.encoding(),
                !own && commit.done());
    }

    @Override
    public void close() {
        frontend.close();
    }

    /** Returns the decision that stands, which may be another run's. */
    private Commit decide(Tasks input) {
        Thread onInterrupt = new Thread(this::abandon);
        Runtime.getRuntime().addShutdownHook(onInterrupt);
        Commit own;
        try {
            own = prepare(input);
        } catch (RuntimeException e) {
            abandon();
            throw e instanceof SluiceException explained ? Committer.nothingLoaded(explained) : e;
        } finally {
            try {
                Runtime.getRuntime().removeShutdownHook(onInterrupt);
            } catch (IllegalStateException interrupted) {
                // the hook is cleaning up
            }
        }
        Commit standing = pending("may be decided", () -> journal.append(own));
        if (!standing.run().equals(run)) {
            uploads.abort(own.uploads());
            dropOwnPartitions();
        }
        return standing;
    }

    private Commit prepare(Tasks input) {
        List<Survey.Result> seen = partitioning == null ? List.of() : survey(input, plan, partitioning);
        List<Commit.Swap> swaps = partitioning == null
                ? List.of()
                : temporary.create(
                        partitioning,
                        seen.stream()
                                .flatMap(result -> result.partitions().stream())
                                .collect(toSet()),
                        run);
        // Without a temporary partition, rows would go to the table's own.
        List<Upload> sent = partitioning != null && swaps.isEmpty()
                ? List.of()
                : uploads.send(plan.into(swaps, plan.now()), input, all(input));
        String digest = digest(sent.stream().mapToLong(Upload::digest));
        if (partitioning != null && !digest.equals(digest(seen.stream().mapToLong(Survey.Result::digest)))) {
            throw new SluiceException(
                    "an overwrite reads its input twice, and got other rows the second time; persist the input first");
        }
        temporary.checkPresent(swaps);
        synchronized (this) {
            if (abandoned) {
                throw new SluiceException("interrupted");
            }
            deciding = true;
            uploads.release();
        }
        return new Commit(0, run, settings.overwrites(), input.digest().orElse(digest), plan.now(), sent, swaps, false);
    }

    private synchronized void abandon() {
        if (!deciding && !abandoned) {
            abandoned = true;
            uploads.abort();
            dropOwnPartitions();
        }
    }

    private void dropOwnPartitions() {
        try {
            if (partitioning != null) {
                temporary.drop(temporary.prefix() + run);
            }
        } catch (SluiceException e) {
            // A rerun drops them, and another overwrite names them.
        }
    }

    private Commit finish(Commit decided, Tasks input) {
        Commit commit = decided;
        StreamLoad client = plan.client();
        while (!commit.done()) {
            List<Boolean> committed =
                    Uploads.each(commit.uploads(), upload -> upload.rows() == 0 || commit(client, upload));
            List<Integer> lost = IntStream.range(0, committed.size())
                    .filter(task -> !committed.get(task))
                    .boxed()
                    .toList();
            if (!lost.isEmpty()) {
                commit = sendAgain(commit, input, lost);
            } else if (temporary.swap(commit.swaps()) || settings.forgotten() == DorisSettings.Forgotten.COMMITTED) {
                commit = journal.append(commit.next(commit.uploads(), true));
            } else {
                throw new SluiceException(
                        "its partitions have since been dropped or replaced; to leave it at that, add --forgotten committed");
            }
        }
        return commit;
    }

    /** Returns true once its rows are visible, and false if they never will be. */
    private boolean commit(StreamLoad client, Upload upload) {
        AtomicBoolean seen = new AtomicBoolean();
        return settings.access().retry().call(() -> switch (client.commit(upload.transaction())) {
            case VISIBLE -> true;
            case ABORTED -> false;
            case COMMITTED -> {
                seen.set(true);
                throw new HttpException(
                        HttpException.BUSY, "Doris has not yet published the transaction " + upload.transaction());
            }
            case FORGOTTEN -> {
                if (!seen.get() && settings.forgotten() == DorisSettings.Forgotten.STOP) {
                    throw new SluiceException(
                            "Doris no longer remembers whether it committed the transaction %d, with %d rows; look in the table, and add --forgotten committed or --forgotten aborted"
                                    .formatted(upload.transaction(), upload.rows()));
                }
                yield seen.get() || settings.forgotten() == DorisSettings.Forgotten.COMMITTED;
            }
        });
    }

    /** For transactions that timed out after the decision. Their tasks must give the same rows again. */
    private Commit sendAgain(Commit commit, Tasks input, List<Integer> lost) {
        List<Upload> all = new ArrayList<>(commit.uploads());
        try {
            List<Upload> sent = input.count() == all.size()
                    ? uploads.send(plan.into(commit.swaps(), commit.now()), input, lost)
                    : List.of();
            for (int i = 0; i < lost.size(); i++) {
                if (sent.isEmpty()
                        || all.set(lost.get(i), sent.get(i)).digest()
                                != sent.get(i).digest()) {
                    throw new SluiceException(
                            "Doris aborted %d of its %d transactions, and their rows can be sent again only if the input is split among the tasks as it was, so use the same cores and settings"
                                    .formatted(lost.size(), all.size()));
                }
            }
            uploads.release();
            Commit standing = journal.append(commit.next(all, false));
            uploads.abort(sent.stream()
                    .filter(upload -> !standing.uploads().contains(upload))
                    .toList());
            return standing;
        } finally {
            uploads.abort();
        }
    }

    private Commit pending(String state, Supplier<Commit> work) {
        try {
            return work.get();
        } catch (SluiceException e) {
            throw new SluiceException(
                    "load %s %s: %s; to finish it, load again with the id %1$s"
                            .formatted(journal.loadId(), state, e.getMessage()),
                    e);
        }
    }

    private static List<Survey.Result> survey(Tasks input, Plan plan, @Nullable Partitioning partitioning) {
        return input.run(new Survey(plan, partitioning), all(input));
    }

    private static List<Integer> all(Tasks input) {
        return IntStream.range(0, input.count()).boxed().toList();
    }

    private static String digest(LongStream tasks) {
        return "rows " + Long.toHexString(tasks.sum());
    }
}
