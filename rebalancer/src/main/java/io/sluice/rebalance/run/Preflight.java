package io.sluice.rebalance.run;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.sluice.core.Json;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Access;
import io.sluice.core.move.Move;
import io.sluice.core.topology.Node;
import io.sluice.rebalance.plan.Plan;
import io.sluice.rebalance.plan.Planning;
import io.sluice.rebalance.plan.Scope;
import io.sluice.rebalance.plan.Subject;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Holds a plan, which may be old or edited, against the cluster as it is now. */
final class Preflight {
    private static final Pattern PART = Pattern.compile("([^_]+)(_\\d{1,18}){3,4}");

    private Preflight() {}

    static Scope check(ClickHouse entry, Access access, Plan plan) {
        try {
            Scope found = Scope.find(entry, access, plan.goal());
            Set<String> planned = plan.tables().stream().map(Plan.Table::name).collect(toSet());
            Scope scope = found.keeping(found.tables().stream()
                    .filter(table -> planned.contains(table.toString()))
                    .toList());
            checkSame(scope, plan);
            Map<String, Subject> subjects = scope.subjects().stream()
                    .collect(toMap(subject -> subject.name().toString(), subject -> subject));
            plan.moves().forEach(step -> checkStep(step, subjects.get(step.table()), scope));
            Planning.checkRoom(scope, plan);
            Parallel.forEach(scope.sites(), site -> {
                access.checkReceiver(site.node());
                scope.tables().forEach(table -> scope.connect(site).require(Move.grants(table)));
            });
            return scope;
        } catch (SluiceException e) {
            throw new SluiceException(e.getMessage() + "; nothing was moved", e);
        }
    }

    private static void checkSame(Scope scope, Plan plan) {
        boolean sameShards = scope.cluster().equals(plan.cluster())
                && scope.sites().size() == plan.shards().size()
                && scope.sites().stream().allMatch(site -> {
                    Plan.Share planned = plan.shards().get(site.index());
                    return planned.weight() == site.shard().weight()
                            && site.shard().live().stream().map(Node::identity).anyMatch(planned.nodes()::contains);
                });
        if (!sameShards) {
            throw new SluiceException(
                    "the plan is for other shards or weights than the cluster " + scope.cluster() + " has; plan again");
        }
        if (!scope.subjects().stream()
                .map(subject -> new Plan.Table(subject.name().toString(), subject.key()))
                .collect(toSet())
                .equals(Set.copyOf(plan.tables()))) {
            throw new SluiceException("a table or its sharding key is no longer as the plan has it; plan again");
        }
    }

    private static void checkStep(Plan.Step step, @Nullable Subject subject, Scope scope) {
        int shards = scope.sites().size();
        boolean valid = subject != null
                && step.from() >= 1
                && step.from() <= shards
                && (subject.isKeyed()
                        ? step.to() == Plan.Step.BY_KEY
                        : step.to() >= 1 && step.to() <= shards && step.to() != step.from())
                && (subject.isKeyed()
                        || !subject.definition().clause().folds()
                        || scope.goal().acceptsFinalChanges())
                && (subject.movesByPartition()
                        ? !step.parts().isEmpty()
                        : step.parts().size() == 1)
                && step.parts().stream()
                        .map(PART::matcher)
                        .allMatch(name -> name.matches() && name.group(1).equals(step.partition()));
        if (!valid) {
            throw new SluiceException(
                    "the plan has a move that does not fit its table or the cluster: " + Json.write(step));
        }
    }
}
