package io.sluice.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import io.sluice.cli.doctor.Finding;
import io.sluice.cli.doctor.NodeChecks;
import io.sluice.cli.doctor.SelfTest;
import io.sluice.cli.doctor.TableChecks;
import io.sluice.cli.local.Services;
import io.sluice.cli.setup.Role;
import io.sluice.command.AccessOptions;
import io.sluice.command.ConnectionOptions;
import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Access;
import io.sluice.core.plan.LoadSettings;
import io.sluice.core.protocol.Mode;
import io.sluice.core.sql.TableName;
import io.sluice.core.topology.Discovery;
import io.sluice.core.topology.Shard;
import io.sluice.core.topology.Topology;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "doctor",
        description =
                "Check each node and a table, and say what to do about each finding. It ends with 1 if a check fails.",
        footer = "%nExample: sluice doctor --table db.events --role loader --selftest")
final class DoctorCommand implements Callable<Integer> {
    @Spec
    private CommandSpec command;

    @Mixin
    private ConnectionOptions connection;

    @Mixin
    private AccessOptions options;

    @Mixin
    private ReportOptions report;

    @Option(names = "--table", paramLabel = "DB.TABLE", description = "Check it too, and take its nodes.")
    private @Nullable String table;

    @Option(
            names = "--cluster",
            paramLabel = "NAME",
            description = "Default: that of the most Distributed tables, or else the one node.")
    private @Nullable String cluster;

    @Option(names = "--user-column", paramLabel = "COLUMN", description = "Default: the dataset's.")
    private String userColumn = "";

    @Option(
            names = "--role",
            split = ",",
            paramLabel = "ROLE",
            description = "Fail unless the user has the grants of a loader, mover, modeler or analyst.")
    private Set<Role> roles = EnumSet.noneOf(Role.class);

    @Option(
            names = "--selftest",
            description =
                    "Load, overwrite and move some of the table's rows in a scratch copy, and compare with INSERT.")
    private boolean selfTests;

    @Override
    public Integer call() {
        if (table == null ? selfTests : cluster != null) {
            throw new ParameterException(
                    command.commandLine(), "--selftest needs --table, and --cluster takes its place");
        }
        ClickHouse entry = Services.connect(connection);
        Access access = options.access(entry);
        List<Finding> findings = new ArrayList<>();
        if (table == null) {
            findings.addAll(checkNodes(entry, Topology.reach(entry, shards(entry)), "default"));
        } else {
            LoadSettings settings =
                    LoadSettings.plain(entry, TableName.parse(table), "", Mode.APPEND, access, options.workDatabase);
            Topology topology = Topology.reach(entry, settings.table());
            findings.addAll(
                    checkNodes(entry, topology.shards(), topology.localTable().database()));
            findings.addAll(new TableChecks(settings, topology, userColumn).run());
            if (selfTests) {
                try (SelfTest test = new SelfTest(settings, topology)) {
                    findings.addAll(test.run());
                }
            }
        }
        report.print(
                findings,
                findings.stream()
                        .collect(
                                groupingBy(Finding::subject, LinkedHashMap::new, mapping(Finding::text, joining("\n"))))
                        .entrySet()
                        .stream()
                        .map(subject -> subject.getKey() + "\n" + subject.getValue())
                        .collect(joining("\n\n")));
        return findings.stream().anyMatch(finding -> finding.level() == Finding.Level.FAIL) ? 1 : 0;
    }

    private List<Shard> shards(ClickHouse entry) {
        return Optional.ofNullable(cluster)
                .or(() -> entry
                        .values(
                                "SELECT cluster FROM system.clusters WHERE cluster IN (SELECT topK(1)(extract(engine_full, '''([^'']*)'))[1] FROM system.tables WHERE engine = 'Distributed')")
                        .stream()
                        .findFirst())
                .map(name -> Discovery.cluster(entry, name))
                .orElseGet(() -> List.of(Shard.alone(Discovery.single(entry))));
    }

    private List<Finding> checkNodes(ClickHouse entry, List<Shard> shards, String database) {
        String version = entry.value("SELECT version()");
        List<Finding> findings = new ArrayList<>();
        for (int shard = 0; shard < shards.size(); shard++) {
            int down = shards.get(shard).replicas().size()
                    - shards.get(shard).live().size();
            if (down > 0) {
                findings.add(new Finding(
                        Finding.Level.FAIL,
                        "shard " + (shard + 1),
                        "reachable",
                        down + " of its replicas do not answer the cluster",
                        "start them, or mend remote_servers"));
            }
        }
        Parallel.map(
                        shards.stream().flatMap(shard -> shard.live().stream()).toList(),
                        node -> new NodeChecks(
                                        node,
                                        options.access(entry),
                                        version,
                                        List.of(database),
                                        roles,
                                        options.workDatabase)
                                .run())
                .forEach(findings::addAll);
        return findings;
    }
}
