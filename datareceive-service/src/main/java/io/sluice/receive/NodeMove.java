package io.sluice.receive;

import io.sluice.core.Io;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.PacedStream;
import io.sluice.core.move.Mark;
import io.sluice.core.move.Move;
import io.sluice.core.move.MoveClient;
import io.sluice.core.move.MoveSteps;
import io.sluice.core.move.Ties;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.protocol.Names;
import io.sluice.core.protocol.PartStream;
import io.sluice.core.stage.NodeLoad;
import io.sluice.core.stage.Prepared;
import io.sluice.core.stage.Records;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The steps of a move on this node, as {@link MoveSteps} describes them. The long ones take the move's lock only to end. */
final class NodeMove {
    private static final String OFFER = "offer";
    private static final String PIECE = "piece";
    private static final String LEAVE = "leave";
    private static final String MERGES_STOPPED = "mergesStopped";
    private static final int CANCEL_CHECK_READS = 256;

    /** @param pieces by shard */
    record Offered(List<Departure.Held> parts, Map<Integer, Prepared.Piece> pieces, Map<Integer, Long> bytes) {}

    private final MoveSite site;
    private final FileRecords records;
    private final Move move;
    private final Departure departure;
    private final Landing arrival;
    private final Landing homecoming;

    NodeMove(MoveBinding binding, FileRecords records, ClickHouse node) {
        this.site = new MoveSite(binding, records, node);
        this.records = records;
        this.move = binding.move();
        this.departure = new Departure(site, "departure");
        this.arrival = new Landing(site, "arrival");
        this.homecoming = new Landing(site, "homecoming");
    }

    MoveSteps.Offer offer() {
        Optional<Offered> offered = records.read(OFFER, Offered.class)
                .or(() -> unlessFinished(
                        this::prepare, made -> made.map(own -> records.first(OFFER, own, Offered.class))));
        return new MoveSteps.Offer(
                offered.isEmpty(), offered.map(Offered::bytes).orElse(Map.of()));
    }

    boolean send(MoveSteps.Send send, MoveClient target) {

        Prepared.Piece piece = Optional.ofNullable(offered().pieces().get(send.shard()))
                .orElseThrow(() -> NodeLoad.conflict("the move has no rows for shard " + (send.shard() + 1)));
        target.upload(
                move,
                out -> PartStream.write(
                        send.bytesPerSecond() == 0 ? out : new PacedStream(out, send.bytesPerSecond()),
                        sink -> site.staging().send(piece.name(), sink)));
        return true;
    }

    boolean receive(InputStream body, Limits limits) {
        String token = Names.newToken();
        return unlessFinished(
                () -> {
                    // A part is as large as the source's merges have made it.
                    site.staging()
                            .receive(
                                    token,
                                    cancellable(body),
                                    new Limits(limits.maxUploads(), Long.MAX_VALUE, limits.minFreeBytes()));
                    return site.piece(token, site.staging().identity(token));
                },
                piece -> records.create(PIECE, piece));
    }

    MoveSteps.Check check() {
        site.catchUp();
        Mark mark = site.mark();
        if (site.isAltered(mark)) {
            throw NodeLoad.conflict(site.table() + " was altered during the move");
        }
        Ties ties = site.binding().ties();
        Optional<Prepared.Piece> piece = piece();
        List<Mark.Part> leaving = site.binding().source()
                ? Mark.current(mark.parts(), move.parts()).orElse(mark.parts())
                : List.of();
        if (mark.pendingOn(leaving).isPresent()) {
            startMerges(); // it holds mutations too
        }
        return new MoveSteps.Check(
                mark,
                ties != null
                        && piece.isPresent()
                        && mark.parts().size() > leaving.size()
                        && new Workbench(site).clashes(piece.get(), ties, site.outside(leaving)));
    }

    MoveSteps.Done detach(MoveSteps.Leave leave, long calledNanos) {
        int gone = departure.gone(Doubt.UNKNOWN).size();
        List<Departure.Held> offered = offered().parts();
        if (gone > 0) {
            return new MoveSteps.Done(gone == offered.size(), 0, "");
        }
        if (offered.size() > 1) {
            stopMerges(); // or one could merge after another has gone
        }
        try {
            // Paths come from the engine, never from a caller.
            Optional<List<Mark.Part>> parts = site.ownParts();
            if (parts.isEmpty() || !names(parts.get()).equals(names(leave.parts()))) {
                return new MoveSteps.Done(false, 0, "");
            }
            List<Departure.Held> held = IntStream.range(0, offered.size())
                    .mapToObj(i -> new Departure.Held(
                            parts.get().get(i), offered.get(i).piece()))
                    .toList();
            records.append(LEAVE, leave);
            departure.announce(held);
            long before = (System.nanoTime() - calledNanos) / 1000;
            return new MoveSteps.Done(departure.detach(held), before, "");
        } finally {
            if (!move.holdsMerges()) {
                startMerges();
            }
        }
    }

    MoveSteps.Done attach(MoveSteps.Land land) {
        Prepared.Piece piece =
                piece().orElseThrow(() -> NodeLoad.conflict("this node has no piece of the move " + move.id()));
        if (homecoming.hasBegun()) {
            throw NodeLoad.conflict("the move " + move.id() + " is being rolled back");
        }
        return arrival.run(() -> Optional.of(piece), land);
    }

    MoveSteps.Done restore(boolean force) {
        List<Departure.Held> gone = isOwnTable() ? departure.gone(Doubt.UNKNOWN) : List.of();
        if (gone.isEmpty()) {
            return new MoveSteps.Done(true, 0, "");
        }
        if (arrival.isAttached(Doubt.UNKNOWN)) {
            throw NodeLoad.conflict("a piece of the move " + move.id() + " is attached, so it can only go forward");
        }
        Mark horizon =
                records.latest(LEAVE, MoveSteps.Leave.class).orElseThrow().source();
        return homecoming.run(
                () -> gone.size() == 1 ? Optional.of(gone.getFirst().piece()) : merged(gone),
                new MoveSteps.Land(
                        horizon.without(gone.stream().map(Departure.Held::part).toList()), "", force));
    }

    MoveSteps.Status status(Doubt doubt) {
        boolean own = isOwnTable();
        MoveSteps.PieceState state = own && arrival.isAttached(doubt)
                ? MoveSteps.PieceState.ATTACHED
                : own && piece().isPresent() ? MoveSteps.PieceState.STAGED : MoveSteps.PieceState.NONE;
        var _ = own && homecoming.isAttached(doubt); // takes the operator's word
        return new MoveSteps.Status(
                move,
                site.binding().source(),
                records.latest(LEAVE, MoveSteps.Leave.class).orElse(null),
                own ? departure.gone(doubt).size() : 0,
                homecoming.hasBegun(),
                state);
    }

    boolean finish() {
        records.create(Records.FINISHED, true);
        startMerges();
        if (records.has(Workbench.USED)) {
            site.scratch().dropAll("");
        }
        departure.cleanUp();
        site.staging().deleteAll();
        // The binding goes last: until then the move is listed as open.
        records.trim(Set.of(Records.FINISHED, Binding.RECORD));
        records.trim(Set.of(Records.FINISHED));
        return true;
    }

    /** Empty if a part has changed. */
    private Optional<Offered> prepare() {
        if (move.holdsMerges()) {
            stopMerges();
        }
        List<Departure.Held> held = new ArrayList<>();
        for (Mark.Part part : site.ownParts().orElse(List.of())) {
            site.tryHold(part).ifPresent(piece -> held.add(new Departure.Held(part, piece)));
        }
        if (held.isEmpty() || held.size() < move.parts().size()) {
            return Optional.empty();
        }
        held.forEach(own -> site.staging().sync(own.piece().name()));
        // A merge also sheds stored block numbers, by which a patch at the target would find the wrong rows.
        boolean rewrites = held.size() > 1
                || Io.call(() -> Files.readString(site.staging()
                                .directory(held.getFirst().piece().name())
                                .resolve("columns.txt")))
                        .contains("\n`_block_number` ");
        Optional<Prepared.Piece> whole =
                rewrites ? merged(held) : Optional.of(held.getFirst().piece());
        Map<Integer, Prepared.Piece> pieces = whole.map(piece ->
                        move.placement().isEmpty() ? Map.of(move.target(), piece) : new Workbench(site).split(piece))
                .filter(shares -> !shares.keySet().equals(Set.of(move.source())))
                .orElse(Map.of());
        Optional.ofNullable(pieces.get(move.source()))
                .ifPresent(stays -> site.staging().sync(stays.name()));
        Map<Integer, Long> bytes = new TreeMap<>();
        pieces.forEach((shard, piece) ->
                bytes.put(shard, FileTrees.bytes(site.staging().directory(piece.name()))));
        return Optional.of(new Offered(held, pieces, bytes));
    }

    private Optional<Prepared.Piece> merged(List<Departure.Held> parts) {
        Optional<Prepared.Piece> piece = new Workbench(site)
                .merge(parts.stream().map(Departure.Held::piece).toList());
        piece.ifPresent(own -> site.staging().sync(own.name()));
        return piece;
    }

    /** Does long work without the lock. If the move has been finished meanwhile, all that the work made is deleted. */
    private <T, R> R unlessFinished(Supplier<T> work, Function<T, R> record) {
        try {
            T made = work.get();
            synchronized (records.lock()) {
                if (records.has(Records.FINISHED)) {
                    throw NodeLoad.conflict("the move " + move.id() + " has ended");
                }
                return record.apply(made);
            }
        } finally {
            synchronized (records.lock()) {
                var _ = records.has(Records.FINISHED) && finish();
            }
        }
    }

    private InputStream cancellable(InputStream body) {
        return new FilterInputStream(body) {
            private int reads;

            @Override
            public int read(byte[] bytes, int from, int length) throws IOException {
                if (++reads % CANCEL_CHECK_READS == 0 && records.has(Records.FINISHED)) {
                    throw NodeLoad.conflict("the move " + move.id() + " has ended");
                }
                return super.read(bytes, from, length);
            }
        };
    }

    /** The one that this node is to attach. */
    private Optional<Prepared.Piece> piece() {
        return site.binding().source()
                ? records.read(OFFER, Offered.class)
                        .map(offered -> offered.pieces().get(move.source()))
                : records.read(PIECE, Prepared.Piece.class);
    }

    private Offered offered() {
        return records.read(OFFER, Offered.class)
                .orElseThrow(() -> NodeLoad.conflict("this node has not offered the move " + move.id()));
    }

    /** A table that was dropped has taken the move's files with it. */
    private boolean isOwnTable() {
        return site.node()
                .values("SELECT uuid FROM system.tables WHERE " + site.table().matches("name"))
                .contains(site.binding().target().uuid());
    }

    private void stopMerges() {
        records.create(MERGES_STOPPED, true);
        site.node().execute("SYSTEM STOP MERGES " + site.table().sql());
    }

    private void startMerges() {
        if (records.has(MERGES_STOPPED)) {
            site.node().execute("SYSTEM START MERGES " + site.table().sql());
        }
    }

    private static List<String> names(List<Mark.Part> parts) {
        return parts.stream().map(Mark.Part::name).toList();
    }
}
