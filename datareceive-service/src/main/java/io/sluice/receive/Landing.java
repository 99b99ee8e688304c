package io.sluice.receive;

import static java.util.Objects.requireNonNull;

import io.sluice.core.client.HttpException;
import io.sluice.core.move.Mark;
import io.sluice.core.move.MoveSteps;
import io.sluice.core.move.Mutation;
import io.sluice.core.move.Ties;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.stage.NodeLoad;
import io.sluice.core.stage.Prepared;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Attaches a piece exactly once, as if the table had held it since an earlier mark: the mutations that the table has had
 * meanwhile are run on it first. One can still come between the last look and the attach; then the part is taken out again.
 *
 * @param series the name of its records
 */
record Landing(MoveSite site, String series) {
    private static final int MAX_ROUNDS = 100;

    /** No ATTACH is taken to have run later than this after its record. */
    private static final long ATTACH_SECONDS = 10;

    /**
     * From this record on, a piece that is gone has been attached.
     *
     * @param horizon its mutations are those that the piece has had
     */
    record Attempt(Prepared.Piece piece, Mark horizon, long second) {}

    boolean hasBegun() {
        return site.records().latest(series, Attempt.class).isPresent()
                || site.records().has(outcome());
    }

    boolean isAttached(Doubt doubt) {
        return site.records().has(outcome())
                || site.records()
                        .latest(series, Attempt.class)
                        .filter(attempt -> !attacher().isLeft(attempt.piece())
                                && recall(attempt).gone(doubt).isEmpty())
                        .isPresent();
    }

    /** @param first gives the piece, unless an earlier call has begun; none if it has no rows */
    MoveSteps.Done run(Supplier<Optional<Prepared.Piece>> first, MoveSteps.Land land) {
        Optional<String> warning = site.records().read(outcome(), String.class);
        if (warning.isPresent()) {
            return new MoveSteps.Done(true, 0, warning.get());
        }
        Optional<Attempt> earlier = site.records().latest(series, Attempt.class);
        Optional<Attempt> next = earlier.isPresent() ? earlier : first.get().map(piece -> begin(piece, land.horizon()));
        boolean resumed = earlier.isPresent();
        for (int round = 0; next.isPresent(); round++, resumed = false) {
            Attempt attempt = next.get();
            if (round == MAX_ROUNDS) {
                throw new HttpException(
                        HttpException.BUSY,
                        "mutations of " + site.table() + " come faster than a moved part can follow");
            }
            Optional<Long> block = Optional.empty();
            if (!resumed || attacher().isLeft(attempt.piece())) {
                attempt = resumed ? begin(attempt.piece(), attempt.horizon()) : attempt;
                Mark now = site.mark();
                checkTable(now, attempt.horizon(), land.force());
                List<Mutation> missed = now.since(attempt.horizon());
                if (!missed.isEmpty()) {
                    Mark horizon = attempt.horizon().caughtUpWith(now);
                    next = new Workbench(site)
                            .replay(attempt.piece(), missed)
                            .map(piece -> begin(synced(piece), horizon));
                    continue;
                }
                checkPartition(now, attempt, land);
                block = attacher().attach(attempt.piece(), resumed);
            }
            long attached = System.nanoTime();
            site.staging().syncRenames();
            List<Departure.Held> recalled = recall(attempt).gone(Doubt.UNKNOWN);
            Review review = recalled.isEmpty()
                    ? review(attempt, block, land.force())
                    : new Review("", recalled.getFirst().piece());
            Prepared.Piece again = review.recalled();
            if (again == null) {
                return done(review.warning(), attached);
            }
            next = Optional.of(begin(again, attempt.horizon()));
        }
        return done("", System.nanoTime());
    }

    /** @param recalled the part's files, if it has been taken out again */
    private record Review(String warning, Prepared.@Nullable Piece recalled) {
        static final Optional<Review> CLEAN = Optional.of(new Review("", null));
    }

    /** Looks for what came between the last look and the attach. */
    private Review review(Attempt attempt, Optional<Long> reported, boolean force) {
        // A later mutation may rename the part just as it is to be taken out.
        for (int round = 1; ; round++) {
            Optional<Review> review = tryReview(attempt, reported, force, round == MAX_ROUNDS);
            if (review.isPresent()) {
                return review.get();
            }
        }
    }

    /** Empty if the part changed meanwhile, unless this is the last try. */
    private Optional<Review> tryReview(Attempt attempt, Optional<Long> reported, boolean force, boolean last) {
        Ties ties = force ? null : site.binding().ties();
        if (ties == null
                && Mutation.list(site.node(), site.table(), site.move().partition()).stream()
                        .allMatch(mutation -> mutation.id() <= attempt.horizon().lastMutation())) {
            return Review.CLEAN;
        }
        Mark now = site.mark();
        Optional<Long> block = reported.or(() -> now.parts().stream()
                .filter(part -> part.uuid().equals(attempt.piece().uuid()))
                .findFirst()
                .map(Mark.Part::first));
        List<Mutation> later = now.since(attempt.horizon());
        List<Mutation> suspects = later.stream()
                .filter(mutation -> block.map(own -> mutation.block() < own)
                        .orElse(mutation.second() <= attempt.second() + ATTACH_SECONDS))
                .toList();
        // Of parts that an INSERT made, only those that came before this one are out of order.
        List<Mark.Part> rivals = now.without(attempt.horizon().parts()).parts().stream()
                .filter(part ->
                        ties != null && block.map(own -> part.first() < own).orElse(true))
                .toList();
        if (suspects.isEmpty() && rivals.isEmpty()) {
            return Review.CLEAN;
        }
        // All later mutations will be run on it, so it must have had none that cannot be repeated.
        Optional<Mark.Part> own = now.parts().stream()
                .filter(part -> block.equals(Optional.of(part.first())) && part.last() == part.first())
                .filter(part -> later.stream()
                        .filter(mutation -> mutation.block() > part.first() && mutation.block() <= part.version())
                        .allMatch(Mutation::onlyDeletes))
                .findFirst();
        Optional<Prepared.Piece> files = own.flatMap(site::tryHold);
        if (files.isPresent()) {
            List<Mark.Part> others = now.without(rivals).parts();
            if (suspects.isEmpty()
                    && !new Workbench(site).clashes(files.get(), requireNonNull(ties), site.outside(others))) {
                return Review.CLEAN;
            }
            List<Departure.Held> held = List.of(new Departure.Held(own.orElseThrow(), synced(files.get())));
            recall(attempt).announce(held);
            if (recall(attempt).detach(held)) {
                return Optional.of(new Review("", files.get()));
            }
        }
        return own.isPresent() && !last
                ? Optional.empty()
                : Optional.of(new Review(warning(suspects, !rivals.isEmpty()), null));
    }

    /** For rows that have merged with others before they could be reviewed. */
    private String warning(List<Mutation> suspects, boolean mayTie) {
        String place = "partition " + site.move().partition() + " of " + site.table();
        return suspects.stream()
                .filter(mutation -> mutation.touches(
                        site.node(),
                        site.table(),
                        site.inPartition() + " AND _part_data_version > " + mutation.block()))
                .findFirst()
                .map(mutation -> "the mutation " + mutation.text() + " came just as rows were attached to " + place
                        + ", and may have missed them; check them")
                .orElse(
                        mayTie
                                ? "rows were attached to " + place
                                        + " while others were written, and if they share keys FINAL may now take the older; check them"
                                : "");
    }

    private void checkTable(Mark now, Mark horizon, boolean force) {
        if (site.isAltered(now) && !force) {
            throw held(site.table() + " was altered (a renamed column would come out empty)");
        }
        if (!force && now.hasForgottenSince(horizon)) {
            throw held(site.table() + " had more mutations than the node remembers");
        }
    }

    private void checkPartition(Mark now, Attempt attempt, MoveSteps.Land land) {
        if (land.force()) {
            return;
        }
        String place = "partition " + site.move().partition() + " of " + site.table() + " ";
        String objection = now.upheavalSince(attempt.horizon()).orElse(land.objection());
        if (!objection.isEmpty()) {
            throw held(place + objection);
        }
        Ties ties = site.binding().ties();
        List<Mark.Part> unseen = now.without(attempt.horizon().parts()).parts();
        if (ties != null
                && !unseen.isEmpty()
                && new Workbench(site)
                        .clashes(
                                attempt.piece(),
                                ties,
                                site.outside(now.without(unseen).parts()))) {
            throw held(place + "got newer rows for the same keys, which the moved ones would beat,");
        }
    }

    private HttpException held(String change) {
        return NodeLoad.conflict(change + " while rows were in transit. They are safe in "
                + site.binding().disk().directory() + "detached; --force attaches them anyway");
    }

    private Prepared.Piece synced(Prepared.Piece piece) {
        site.staging().sync(piece.name());
        return piece;
    }

    private Attempt begin(Prepared.Piece piece, Mark horizon) {
        attacher().checkStaged(piece);
        Attempt attempt = new Attempt(piece, horizon, Instant.now().getEpochSecond());
        site.records().append(series, attempt);
        return attempt;
    }

    private MoveSteps.Done done(String warning, long attachedNanos) {
        site.records().create(outcome(), warning);
        return new MoveSteps.Done(true, (System.nanoTime() - attachedNanos) / 1000, warning);
    }

    private Departure recall(Attempt attempt) {
        return new Departure(site, "recall" + attempt.piece().name());
    }

    private Attacher attacher() {
        return new Attacher(site.node(), site.binding().target(), site.staging());
    }

    private String outcome() {
        return series + "Outcome";
    }
}
