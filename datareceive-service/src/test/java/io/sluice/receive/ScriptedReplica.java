package io.sluice.receive;

import io.sluice.core.fixture.Proxy;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Makes a node's tables named {@code r} look Replicated, since replicas cannot run in the sandbox. What it does with a
 * duplicate part follows ReplicatedMergeTreeSink::writeExistingPart.
 */
final class ScriptedReplica implements Proxy.Script {
    final List<String> statements = new CopyOnWriteArrayList<>();
    volatile boolean readOnly;
    volatile Proxy.Script onSync = request -> new Proxy.Reply(200, "");
    volatile Proxy.Script onAttach;
    private final String url;

    ScriptedReplica(String url) {
        this.url = url;
        this.onAttach = this::pass;
    }

    Proxy.Reply pass(Proxy.Sent request) throws IOException {
        return request.forward(url);
    }

    @Override
    public Proxy.Reply answer(Proxy.Sent request) throws IOException {
        String text = request.text();
        statements.add(text);
        if (text.contains("FROM system.replicas")) {
            return new Proxy.Reply(
                    200, text.contains("total_replicas") ? "3\n" : (readOnly ? 1 : 0) + "\t0\t/tables/1/r\n");
        }
        if (text.contains("SYSTEM SYNC REPLICA `")) {
            return onSync.answer(request);
        }
        if (text.contains("`r` ATTACH PART")) {
            return onAttach.answer(request);
        }
        Proxy.Reply reply = pass(request);
        return text.contains("engine_full") && text.contains("name = 'r'")
                ? new Proxy.Reply(
                        reply.status(),
                        reply.text()
                                .replace(
                                        "\tMergeTree\tMergeTree ",
                                        "\tReplicatedMergeTree\tReplicatedMergeTree(\\'/tables/{shard}/r\\', \\'{replica}\\') ")
                                .replaceFirst("\t0\n$", "\t7\n"))
                : reply;
    }
}
