package io.sluice.cli.local;

import io.sluice.bridge.udf.UdfInstaller;
import io.sluice.command.ConnectionOptions;
import io.sluice.core.Io;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;
import io.sluice.sandbox.Directories;
import io.sluice.sandbox.Program;
import io.sluice.sandbox.Sandbox;
import io.sluice.sandbox.SandboxException;
import io.sluice.sandbox.SandboxNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs DataReceive and the sidecar beside each node of a sandbox, as an operator would. */
public final class Services {
    public static final String RECEIVE = "receive";
    public static final String OFFLOAD = "offload";
    public static final String OFFLOAD_SECRET = "SLUICE_OFFLOAD_SECRET";
    public static final String EVALUATOR_PASSWORD = "SLUICE_EVALUATOR_PASSWORD";

    private static final String MAIN = "io.sluice.cli.Main";

    private Services() {}

    /** Starts whatever is not running. If anything fails to start, a sandbox that was down stays down. */
    public static void start(Sandbox sandbox) {
        boolean wasRunning = sandbox.isRunning();
        try {
            for (SandboxNode node : wasRunning ? List.<SandboxNode>of() : sandbox.nodes()) {
                Io.call(() -> UdfInstaller.install(node.directory(), node.scriptsDirectory()));
            }
            sandbox.startEngines(Map.of());
            sandbox.start(node -> Map.of(RECEIVE, receive(node), OFFLOAD, offload(sandbox, node)));
        } catch (SandboxException e) {
            if (!wasRunning) {
                sandbox.stop();
            }
            throw e;
        }
    }

    public static ClickHouse entry(Sandbox sandbox) {
        return new ClickHouse(sandbox.node(1).url(), new Credentials(Sandbox.USER, sandbox.password()));
    }

    /** The connection that the options give, or else the default sandbox's if that runs. */
    public static ClickHouse connect(ConnectionOptions options) {
        return options.connect(Services::defaultSandbox);
    }

    public static Optional<ClickHouse> defaultSandbox() {
        return Sandbox.find(Directories.defaultSandbox())
                .filter(Sandbox::isRunning)
                .map(Services::entry);
    }

    private static Program receive(SandboxNode node) {
        return new Program(
                MAIN,
                List.of("-Xmx128m", "@" + Home.RECEIVE_OPTIONS.path()),
                List.of(
                        RECEIVE,
                        "--url",
                        node.url(),
                        "--port",
                        Integer.toString(node.receivePort()),
                        "--ledger",
                        node.directory().resolve("ledger").toString()),
                Map.of(),
                List.of(node.receivePort()));
    }

    private static Program offload(Sandbox sandbox, SandboxNode node) {
        Map<String, String> environment =
                new HashMap<>(ConnectionOptions.environment(entry(sandbox).at(node.url())));
        environment.put(OFFLOAD_SECRET, sandbox.offloadSecret());
        environment.put(EVALUATOR_PASSWORD, sandbox.evaluatorPassword());
        return new Program(
                MAIN,
                List.of("-Xms64m", "-XX:MaxRAMPercentage=50", "-XX:+UseParallelGC", "-XX:+UseTransparentHugePages"),
                List.of(OFFLOAD, "--port", Integer.toString(node.offloadPort()), "--evaluator-user", Sandbox.EVALUATOR),
                environment,
                List.of(node.offloadPort()));
    }
}
