package io.sluice.cli;

import io.sluice.cli.local.Services;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.fixture.Proxy;
import io.sluice.sandbox.Program;
import io.sluice.sandbox.SandboxNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A cluster whose every service is a process of its own, behind a proxy where a test can lay traps. */
final class Rig implements AutoCloseable {
    interface Gate {
        Proxy.Reply pass(Proxy.Sent request, SandboxNode node, String url) throws IOException;
    }

    final Cluster cluster;
    private final List<Proxy> doors = new ArrayList<>();
    private final List<Proxy> fronts = new ArrayList<>();

    Rig(int shards, Gate gate) {
        cluster = new Cluster(shards, (_, node) -> {
            doors.add(new Proxy(request -> gate.pass(request, node, node.url())));
            fronts.add(new Proxy(request -> gate.pass(request, node, "http://127.0.0.1:" + node.receivePort())));
            return Map.of(
                    "config.d",
                    "<macros><sluice_http_url>%s</sluice_http_url><sluice_receive_url>%s</sluice_receive_url></macros>"
                            .formatted(doors.getLast().url(), fronts.getLast().url()));
        });
    }

    /** Starts whatever is not running. */
    synchronized void heal() {
        cluster.sandbox().startEngines(Cluster.ENVIRONMENT);
        cluster.sandbox()
                .start(node -> Map.of(
                        Services.RECEIVE,
                        new Program(
                                Main.class.getName(),
                                List.of("-Xmx128m", "-XX:TieredStopAtLevel=1"),
                                List.of(
                                        Services.RECEIVE,
                                        "--url=" + doors.get(node.shard() - 1).url(),
                                        "--port=" + node.receivePort(),
                                        "--min-free=1MB",
                                        "--ledger=" + node.directory().resolve("ledger")),
                                Map.of(),
                                List.of(node.receivePort()))));
    }

    @Override
    public void close() {
        cluster.close();
        Stream.concat(doors.stream(), fronts.stream()).forEach(Proxy::close);
    }
}
