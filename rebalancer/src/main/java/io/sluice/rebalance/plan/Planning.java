package io.sluice.rebalance.plan;

import static java.util.stream.Collectors.toCollection;

import io.sluice.command.Units;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.topology.Node;
import io.sluice.rebalance.pack.Levels;
import io.sluice.rebalance.pack.Packer;
import io.sluice.rebalance.pack.Packing;
import io.sluice.rebalance.pack.Snapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Makes a plan. Keys decide where their tables' rows go, and whole parts of the other tables then even out the shards. */
public final class Planning {
    /** A table that was only just loaded is given this long at most to show which parts have settled. */
    private static final Duration MAX_SETTLING = Duration.ofSeconds(15);

    private record Located(Inventory inventory, Inventory.Part part) {}

    private final Scope scope;
    private final Goal goal;
    private final long[] before;
    private final long[] keyed;
    private final long[] arriving;

    /** The most that one split takes on each shard. */
    private final long[] working;

    private final List<Plan.Step> steps = new ArrayList<>();
    private final List<String> notes;

    private Planning(Scope scope) {
        this.scope = scope;
        goal = scope.goal();
        before = new long[scope.sites().size()];
        keyed = new long[before.length];
        arriving = new long[before.length];
        working = new long[before.length];
        notes = new ArrayList<>(scope.notes());
    }

    public static Plan plan(Scope scope) {
        return new Planning(scope).make();
    }

    /** Fails if a shard lacks the disk for a plan. */
    public static void checkRoom(Scope scope, Plan plan) {
        Parallel.forEach(scope.sites(), site -> {
            long needed = plan.shards().get(site.index()).neededBytes();
            long room = scope.room(site);
            if (needed > room) {
                throw new SluiceException("%s has too little disk: the plan needs %s there, and it can spare %s"
                        .formatted(site, Units.bytes(needed), Units.bytes(room)));
            }
        });
    }

    private Plan make() {
        scope.subjects().stream().filter(Subject::isKeyed).forEach(this::rekey);
        long splitBytes = steps.stream().mapToLong(Plan.Step::bytes).sum();
        List<Located> parts = looseParts();
        parts.forEach(own -> before[own.inventory.site().index()] += own.part.bytes());
        Snapshot snapshot = snapshot(parts);
        Packing packing = Packer.best(goal.planners(), snapshot, goal.targetCv());
        addWholeMoves(parts, packing);
        explain(parts, packing);
        Plan plan = new Plan(
                Plan.FORMAT,
                goal,
                scope.cluster(),
                parts.isEmpty() ? "sharding key" : packing.packer().label(),
                new Plan.Change(snapshot.cv(before), packing.cv()),
                new Plan.Change(
                        snapshot.spread(part -> snapshot.parts().get(part).shard()),
                        snapshot.spread(part -> packing.places()[part])),
                splitBytes + packing.movedBytes(),
                splitBytes
                        + (parts.isEmpty()
                                ? 0
                                : Levels.toReach(snapshot, goal.targetCv()).bytes()),
                scope.sites().stream()
                        .map(site -> new Plan.Share(
                                site.index() + 1,
                                site.shard().weight(),
                                site.shard().live().stream().map(Node::identity).toList(),
                                before[site.index()],
                                packing.loads()[site.index()],
                                arriving[site.index()] + working[site.index()]))
                        .toList(),
                scope.subjects().stream()
                        .map(subject -> new Plan.Table(subject.name().toString(), subject.key()))
                        .toList(),
                notes,
                steps);
        checkRoom(scope, plan);
        return plan;
    }

    private void rekey(Subject subject) {
        List<Inventory> inventories = inventories(subject);
        List<List<Inventory.Misplaced>> misplaced = Parallel.map(inventories, inventory -> inventory.misplaced(scope));
        new Folding(scope, subject)
                .check(misplaced.stream()
                        .flatMap(List::stream)
                        .map(Inventory.Misplaced::partition)
                        .collect(toCollection(TreeSet::new)));
        long[] growth = new long[before.length];
        for (int shard = 0; shard < before.length; shard++) {
            before[shard] += inventories.get(shard).bytes();
            keyed[shard] += inventories.get(shard).bytes();
            for (Inventory.Misplaced group : misplaced.get(shard)) {
                growth[shard] -= group.leavingBytes();
                group.shares().forEach((target, bytes) -> growth[target] += bytes);
                // Two at a time, each perhaps merged first.
                working[shard] = Math.max(working[shard], (group.parts().size() > 1 ? 4 : 2) * group.bytes());
                steps.add(new Plan.Step(
                        subject.name().toString(),
                        group.partition(),
                        group.parts(),
                        shard + 1,
                        Plan.Step.BY_KEY,
                        group.leavingBytes()));
            }
        }
        for (int shard = 0; shard < before.length; shard++) {
            keyed[shard] = Math.max(0, keyed[shard] + growth[shard]);
            arriving[shard] += Math.max(0, growth[shard]);
        }
    }

    /** Those of the tables without a key. */
    private List<Located> looseParts() {
        List<Located> parts = listLoose();
        long bytes = parts.stream().mapToLong(own -> own.part.bytes()).sum();
        if (goal.minAgeSeconds() <= MAX_SETTLING.toSeconds()
                && parts.stream()
                                .filter(this::isYoung)
                                .mapToLong(own -> own.part.bytes())
                                .sum()
                        > bytes / 10) {
            Parallel.sleep(Duration.ofSeconds(goal.minAgeSeconds()));
            return listLoose();
        }
        return parts;
    }

    private List<Located> listLoose() {
        return scope.subjects().stream()
                .filter(subject -> !subject.isKeyed())
                .flatMap(subject -> inventories(subject).stream())
                .flatMap(inventory -> inventory.parts().stream().map(part -> new Located(inventory, part)))
                .toList();
    }

    private List<Inventory> inventories(Subject subject) {
        return Parallel.map(scope.sites(), site -> Inventory.read(scope, subject, site));
    }

    private Snapshot snapshot(List<Located> parts) {
        Map<List<Object>, Integer> partitions = new HashMap<>();
        List<Snapshot.Item> items = parts.stream()
                .map(own -> new Snapshot.Item(
                        own.inventory.site().index(),
                        partitions.computeIfAbsent(
                                List.of(own.inventory.subject().name(), own.part.partition()), _ -> partitions.size()),
                        own.part.bytes(),
                        own.part.plain() && !isUnsettled(own)))
                .toList();
        return new Snapshot(
                Parallel.map(
                        scope.sites(),
                        site -> new Snapshot.Bin(
                                site.shard().weight(),
                                scope.drains(site),
                                keyed[site.index()],
                                Math.max(0, scope.room(site) - arriving[site.index()] - working[site.index()]))),
                items,
                partitions.size());
    }

    private void addWholeMoves(List<Located> parts, Packing packing) {
        Map<Subject, Set<String>> touched = new HashMap<>();
        for (int i = 0; i < parts.size(); i++) {
            Site site = parts.get(i).inventory.site();
            Subject subject = parts.get(i).inventory.subject();
            Inventory.Part part = parts.get(i).part;
            int target = packing.places()[i];
            if (target != site.index()) {
                arriving[target] += part.bytes();
                touched.computeIfAbsent(subject, _ -> new HashSet<>()).add(part.partition());
                steps.add(new Plan.Step(
                        subject.name().toString(),
                        part.partition(),
                        List.of(part.name()),
                        site.index() + 1,
                        target + 1,
                        part.bytes()));
            } else if (scope.drains(site)) {
                throw new SluiceException("%s cannot be drained: %s the part %s of %s"
                        .formatted(
                                site,
                                part.plain()
                                        ? "the other shards have too little disk for"
                                        : "no plain local disk holds",
                                part.name(),
                                subject.name()));
            }
        }
        touched.forEach((subject, partitions) -> new Folding(scope, subject).check(partitions));
    }

    private void explain(List<Located> parts, Packing packing) {
        long unsettled = parts.stream().filter(this::isUnsettled).count();
        long remote = parts.stream().filter(own -> !own.part.plain()).count();
        if (unsettled > 0) {
            notes.add(unsettled + " parts stay because they are being merged, or are younger than --min-age.");
        }
        if (remote > 0) {
            notes.add(remote + " parts stay because they are not on a plain local disk.");
        }
        for (Site site : scope.sites()) {
            if (scope.drains(site) && site.shard().weight() > 0) {
                notes.add("Inserts still reach " + site + ". To keep it empty, give it the weight 0.");
            }
        }
        if (packing.cv() > goal.targetCv()) {
            List<Site> full = Parallel.map(
                            scope.sites(),
                            site -> Optional.of(site)
                                    .filter(_ -> scope.room(site) - arriving[site.index()]
                                            < packing.loads()[site.index()] * goal.targetCv() + 1))
                    .stream()
                    .flatMap(Optional::stream)
                    .toList();
            notes.add("The target CV is not reached: "
                    + (parts.isEmpty()
                            ? "the sharding key decides where each row goes."
                            : full.isEmpty()
                                    ? "no part that may move would bring it closer."
                                    : "too little disk is free on " + full + "."));
        }
    }

    private boolean isUnsettled(Located own) {
        return (own.part.busy() || isYoung(own)) && !scope.drains(own.inventory.site());
    }

    private boolean isYoung(Located own) {
        return own.part.ageSeconds() < goal.minAgeSeconds();
    }
}
