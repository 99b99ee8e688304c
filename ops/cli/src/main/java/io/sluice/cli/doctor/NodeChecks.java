package io.sluice.cli.doctor;

import io.sluice.bridge.BridgeRequest;
import io.sluice.cli.doctor.Finding.Level;
import io.sluice.cli.doctor.Finding.Verdict;
import io.sluice.cli.setup.Role;
import io.sluice.command.Units;
import io.sluice.core.Version;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ResultRow;
import io.sluice.core.commit.Access;
import io.sluice.core.protocol.Inspection;
import io.sluice.core.sql.Sql;
import io.sluice.core.topology.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One node, and the services beside it.
 *
 * @param version ClickHouse's at the entry
 * @param roles that the user must have
 */
public record NodeChecks(
        Node node, Access access, String version, List<String> databases, Set<Role> roles, String workDatabase) {
    private static final String TESTED = "26.7.";
    private static final long MAX_SKEW_MILLIS = 2000;
    private static final String RETRY = "see the node's log";

    public List<Finding> run() {
        Finding reach = check(
                "reachable",
                Level.FAIL,
                "give this user an account there, or the node's address in its macro sluice_http_url",
                this::reach);
        return reach.level() == Level.FAIL
                ? List.of(reach)
                : Stream.concat(
                                Stream.of(
                                        reach,
                                        check("version", Level.FAIL, RETRY, this::versions),
                                        check("grants", Level.FAIL, RETRY, this::grants),
                                        check("clock", Level.FAIL, RETRY, this::clock),
                                        check("disk", Level.FAIL, RETRY, this::disk),
                                        check(
                                                "DataReceive",
                                                Level.WARN,
                                                "start `sluice receive` there; without it loads take the insert route, and nothing can be rebalanced",
                                                () -> judge(access.inspectReceiver(node))),
                                        check("leftovers", Level.FAIL, RETRY, this::leftovers)),
                                sidecar())
                        .toList();
    }

    private Verdict reach() {
        server().query("SELECT 1");
        return Verdict.unless(
                node.balanced(),
                Level.WARN,
                (node.balanced() ? "only through " : "at ") + node.httpUrl(),
                "put its own address in its macro sluice_http_url; statements are now sent until they land on it");
    }

    private Verdict versions() {
        String own = server().value("SELECT version()");
        return own.equals(version)
                ? Verdict.unless(
                        !own.startsWith(TESTED),
                        Level.WARN,
                        "ClickHouse " + own,
                        "Sluice is tested on 26.7; run `sluice doctor --selftest` before you rely on it")
                : new Verdict(
                        Level.WARN,
                        "ClickHouse " + own + ", and " + version + " at the URL",
                        "finish the upgrade before you rebalance");
    }

    private Verdict grants() {
        Map<String, Boolean> held = new HashMap<>();
        Function<Role, List<String>> missing = role -> role.grants(databases).stream()
                .filter(grant -> !held.computeIfAbsent(
                        grant, _ -> server().value("CHECK GRANT " + grant).equals("1")))
                .toList();
        List<String> able = Stream.of(Role.values())
                .filter(role -> missing.apply(role).isEmpty())
                .map(Role::label)
                .toList();
        List<String> lacking =
                roles.stream().map(missing).flatMap(List::stream).distinct().toList();
        return Verdict.unless(
                !lacking.isEmpty(),
                Level.FAIL,
                access.account() + " has those of " + (able.isEmpty() ? "no role" : String.join(", ", able)) + " for "
                        + String.join(", ", databases),
                "GRANT " + String.join(", ", lacking) + " TO "
                        + Sql.identifier(access.account().user()));
    }

    private Verdict clock() {
        long before = System.currentTimeMillis();
        long theirs = Long.parseLong(server().value("SELECT toUnixTimestamp64Milli(now64())"));
        long skew = theirs - Math.clamp(theirs, before, Math.max(before, System.currentTimeMillis()));
        return Verdict.unless(
                Math.abs(skew) > MAX_SKEW_MILLIS,
                Level.WARN,
                String.format(Locale.ROOT, "%+.1f s from this machine's", skew / 1000.0),
                "run NTP on both");
    }

    private Verdict disk() {
        ResultRow fullest = server().query(
                        "SELECT name, unreserved_space, total_space FROM system.disks WHERE type = 'Local' ORDER BY unreserved_space / total_space")
                .getFirst();
        return Verdict.unless(
                fullest.number(1) < fullest.number(2) / 10,
                Level.WARN,
                "%s has %s of %s free"
                        .formatted(fullest.text(0), Units.bytes(fullest.number(1)), Units.bytes(fullest.number(2))),
                "free some space: a load or a move holds its parts beside the table's until it ends");
    }

    private Verdict leftovers() {
        List<String> found = server().values("""
                SELECT concat('parts in ', database, '.', table, '/detached') FROM system.detached_parts
                WHERE match(name, 'sluice_[0-9a-f]{32}') AND modification_time < now() - INTERVAL 1 HOUR GROUP BY ALL
                UNION ALL SELECT concat(toString(count()), ' scratch tables in ', database) FROM system.tables
                WHERE database = %s AND match(name, '^(selftest_)?[0-9a-f]{32}') AND metadata_modification_time < now() - INTERVAL 1 HOUR GROUP BY database""".formatted(Sql.literal(workDatabase)));
        return Verdict.unless(
                !found.isEmpty(),
                Level.WARN,
                found.isEmpty() ? "none" : String.join(", ", found) + ", over an hour old",
                "settle their runs by `sluice loads list` and `sluice rebalance status`, and drop only tables named selftest_* by hand: the others may be the one copy of some rows");
    }

    private Stream<Finding> sidecar() {
        List<Finding> gpu = new ArrayList<>();
        Finding bridge = check(
                "bridge",
                Level.WARN,
                "for analyses, run `sluice setup` there and start `sluice offload` with its secrets",
                () -> {
                    Inspection sidecar = BridgeRequest.inspect(server());
                    gpu.add(check(
                            "GPU",
                            Level.FAIL,
                            RETRY,
                            () -> Verdict.ok(
                                    sidecar.engine().equals("cpu")
                                            ? "none in use; the sidecar's log says why"
                                            : sidecar.engine())));
                    return judge(sidecar);
                });
        return Stream.concat(Stream.of(bridge), gpu.stream());
    }

    private Verdict judge(Inspection service) {
        if (!service.node().equals(node.identity())) {
            return new Verdict(
                    Level.FAIL,
                    "it serves the node " + service.node(),
                    "give it this node's --url, or mend the address in the node's configuration");
        }
        if (!service.faults().isEmpty()) {
            return new Verdict(Level.FAIL, "it answers, but cannot work", String.join("; ", service.faults()));
        }
        return Verdict.unless(
                !service.version().equals(Version.CURRENT),
                Level.WARN,
                "Sluice " + service.version(),
                "this command is " + Version.CURRENT + "; run one version everywhere");
    }

    private Finding check(String name, Level level, String advice, Supplier<Verdict> test) {
        return Finding.of(node.identity(), name, level, advice, test);
    }

    private ClickHouse server() {
        return node.connect(access.account());
    }
}
