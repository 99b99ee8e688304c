package io.sluice.doris.load;

import static java.util.stream.Collectors.toSet;

import io.sluice.core.Shutdown;
import io.sluice.core.SluiceException;
import io.sluice.core.commit.Committer;
import io.sluice.core.load.RowDigest;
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
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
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
                                        .orElseGet(() -> RowDigest.text(
                                                survey(input, plan.into(List.of(), commit.now()), null).stream()
                                                        .mapToLong(Survey.Result::digest)))))) {
            throw new SluiceException(
                    "load " + journal.loadId()
                            + " was begun with other input or in another mode; nothing more was loaded, so give this load another id");
        }
        return new Report(
                journal.loadId(),
                pending(
                        "is decided, but not all committed",
                        () -> new Finishing(settings, plan, journal, temporary, uploads).run(commit, input)),
                uploads.encoding(),
                !own && commit.done());
    }

    @Override
    public void close() {
        frontend.close();
    }

    /** Returns the decision that stands, which may be another run's. */
    private Commit decide(Tasks input) {
        Commit own;
        try {
            own = Shutdown.guard(this::abandon, () -> prepare(input));
        } catch (RuntimeException e) {
            abandon();
            throw e instanceof SluiceException explained ? Committer.nothingLoaded(explained) : e;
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
        String digest = RowDigest.text(sent.stream().mapToLong(Upload::digest));
        if (partitioning != null && !digest.equals(RowDigest.text(seen.stream().mapToLong(Survey.Result::digest)))) {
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
}
