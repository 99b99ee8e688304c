package io.sluice.rebalance.run;

import static java.util.Objects.requireNonNull;

import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.HttpException;
import io.sluice.core.commit.Copies;
import io.sluice.core.move.Mark;
import io.sluice.core.move.Move;
import io.sluice.core.move.MoveCounter;
import io.sluice.core.move.MoveSteps;
import io.sluice.core.protocol.Names;
import io.sluice.core.sql.Sql;
import io.sluice.core.topology.Node;
import io.sluice.rebalance.plan.Site;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** The nodes of one move, the source first, and the steps that they take together. */
record Crew(Driver driver, Move move, List<Site> sites) {
    Site source() {
        return sites.getFirst();
    }

    <T> T call(Site site, Function<MoveSteps, T> step) {
        return driver.access().retry().call(() -> step.apply(driver.client(site.node())));
    }

    /**
     * Attaches every piece.
     *
     * @return the {@link System#nanoTime} by which the last was attached
     */
    long attach(MoveSteps.Leave leave, String objection, boolean force) {
        List<Site> takers = sites.stream()
                .filter(site -> leave.horizons().containsKey(site.node().identity()))
                .toList();
        return Collections.max(Parallel.map(takers, site -> {
            MoveSteps.Land land = new MoveSteps.Land(
                    requireNonNull(leave.horizons().get(site.node().identity())), objection, force);
            MoveSteps.Done done = call(site, node -> node.attach(move.id(), land));
            long attached = System.nanoTime() - 1000 * done.outsideMicros();
            heed(done);
            return attached;
        }));
    }

    void restore(boolean force) {
        heed(call(source(), node -> node.restore(move.id(), force)));
    }

    /**
     * What the source shows to have happened to the partition since the parts left it, or the empty string.
     *
     * @param unexplained whether to pass over what a DELETE may have done
     */
    String objection(MoveSteps.Leave leave, boolean unexplained) {
        Mark now =
                driver.access().retry().call(() -> Mark.read(connect(source().node()), move.table(), move.partition()));
        return unexplained && !now.since(leave.source()).isEmpty()
                ? ""
                : now.upheavalSince(leave.source().without(leave.parts())).orElse("");
    }

    /** Tells every replica's readers that a part is about to be in transit. */
    void open() {
        Parallel.forEach(sites, site -> {
            count(site.node(), true);
            site.peers().forEach(peer -> unlessDown(() -> counter(peer).set(new MoveCounter.Reading(move.id(), true))));
        });
    }

    /** Lets each replica's readers go on, once it has caught up. */
    void close() {
        Parallel.forEach(sites, site -> count(site.node(), false));
        awaitCopies(peer -> counter(peer).set(new MoveCounter.Reading(Names.newToken(), false)));
    }

    /** Fails unless each shard that has replicas holds the move's outcome on a second one. */
    void awaitCopies(Consumer<Node> caughtUp) {
        Parallel.forEach(
                sites.stream().filter(Site::hasReplicas).toList(),
                site -> driver.access().retry().run(() -> {
                    List<Boolean> copies = Parallel.map(
                            site.peers(),
                            peer -> unlessDown(() -> {
                                Copies.catchUp(peer, move.table(), driver.access());
                                caughtUp.accept(peer);
                            }));
                    if (!copies.contains(true)) {
                        throw new HttpException(
                                HttpException.UNAVAILABLE,
                                "no other replica of " + site
                                        + " is up to take a second copy, so the source's is kept");
                    }
                }));
    }

    /**
     * The source is told first that its parts have arrived, and last that they stay. So a node's leftovers can always be
     * read rightly.
     *
     * @param detached the names of the parts that each of the source's replicas has put aside
     */
    void finish(boolean arrived, List<Mark.Part> detached) {
        for (Node peer : detached.isEmpty() ? List.<Node>of() : source().peers()) {
            ClickHouse replica = connect(peer).with("allow_drop_detached", 1);
            unlessDown(() -> replica.values("SELECT name FROM system.detached_parts WHERE has(%s, name) AND %s"
                            .formatted(
                                    Sql.literals(detached.stream()
                                            .map(Mark.Part::name)
                                            .toList()),
                                    move.table().matches("table")))
                    .forEach(name -> replica.execute(
                            "ALTER TABLE " + move.table().sql() + " DROP DETACHED PART " + Sql.literal(name))));
        }
        if (arrived) {
            finish(List.of(source()));
        }
        finish(sites.subList(1, sites.size()));
        if (!arrived) {
            finish(List.of(source()));
        }
    }

    void finish(List<Site> some) {
        Parallel.forEach(
                some,
                site -> driver.access()
                        .retry()
                        .run(() -> driver.client(site.node()).finish(move.id())));
    }

    private void heed(MoveSteps.Done done) {
        if (!done.warning().isEmpty()) {
            driver.warn(done.warning());
        }
    }

    private void count(Node node, boolean open) {
        driver.access().retry().run(() -> counter(node).set(new MoveCounter.Reading(Names.newToken(), open)));
    }

    private MoveCounter counter(Node node) {
        return new MoveCounter(connect(node), move.table());
    }

    private ClickHouse connect(Node node) {
        return node.connect(driver.access().account());
    }

    private static boolean unlessDown(Runnable call) {
        try {
            call.run();
            return true;
        } catch (HttpException e) {
            if (!e.isTransient()) {
                throw e;
            }
            return false;
        }
    }
}
