package io.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.bridge.Datasets;
import io.sluice.cli.local.Services;
import io.sluice.command.ConnectionOptions;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.ClickHouseException;
import io.sluice.core.sql.Tokens;
import io.sluice.core.topology.Discovery;
import io.sluice.sandbox.Sandbox;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "sql",
        description = "Run statements, separated by semicolons.",
        footer = "%nExample: sluice sql --all-shards 'CREATE DATABASE shop'")
final class SqlCommand implements Callable<Integer> {
    /** Statements may start with a comment, which looks like an option. */
    @Spec
    void accept(CommandSpec spec) {
        spec.parser().unmatchedOptionsArePositionalParams(true);
    }

    @Mixin
    private ConnectionOptions connection;

    @Option(names = "--all-shards", description = "Run each statement on every shard, in place of ON CLUSTER.")
    private boolean allShards;

    @Option(names = "--cluster", paramLabel = "NAME", description = "The cluster for --all-shards. Default: sandbox.")
    private String cluster = Sandbox.CLUSTER;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "Any of ClickHouse's. Default: a table on a terminal, else TabSeparated.")
    private String format = Boolean.getBoolean("sluice.terminal.out") ? "PrettyCompactMonoBlock" : "TabSeparated";

    @Parameters(arity = "0..1", paramLabel = "SQL", description = "Default: standard input.")
    private @Nullable String sql;

    @Override
    public Integer call() throws IOException {
        ClickHouse entry = Services.connect(connection);
        List<ClickHouse> nodes = allShards
                ? Discovery.cluster(entry, cluster).stream()
                        .flatMap(shard -> shard.replicas().stream())
                        .map(replica -> replica.orElseThrow(() ->
                                new SluiceException("a node of the cluster " + cluster + " is down; nothing was run")))
                        .map(node -> node.reachedFrom(entry).connect(entry.account()))
                        .toList()
                : List.of(entry);
        for (String statement : statements(sql == null ? new String(System.in.readAllBytes(), UTF_8) : sql)) {
            for (ClickHouse node : nodes) {
                try {
                    node.with("default_format", format).execute(statement, result -> result.transferTo(System.out));
                } catch (ClickHouseException e) {
                    throw Datasets.sidecarsOwn(e).orElse(e);
                }
                System.out.flush();
            }
        }
        return 0;
    }

    /** Text with data after an INSERT's FORMAT is not SQL throughout, and goes to the server as it is. */
    private static List<String> statements(String text) {
        Tokens tokens;
        try {
            tokens = Tokens.of(text);
        } catch (SluiceException notSql) {
            return List.of(text);
        }
        List<Tokens> statements = tokens.split(";").stream()
                .filter(statement -> !statement.isEmpty())
                .toList();
        boolean hasData = statements.stream()
                .anyMatch(statement ->
                        statement.is(0, "INSERT") && !statement.find("FORMAT").isEmpty());
        return hasData || statements.size() == 1
                ? List.of(text)
                : statements.stream().map(Tokens::toString).toList();
    }
}
