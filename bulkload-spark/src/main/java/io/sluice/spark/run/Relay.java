package io.sluice.spark.run;

import io.sluice.core.Io;
import io.sluice.core.Parallel;
import io.sluice.core.client.Http;
import io.sluice.core.load.DirectUplink;
import io.sluice.core.load.Task;
import io.sluice.core.load.Uplink;
import io.sluice.core.protocol.Names;
import io.sluice.core.protocol.Shipment;
import io.sluice.core.protocol.StagedPart;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.spark.util.SerializableConfiguration;

/** On the driver, passes what executors leave in a {@link Mailbox} on to the nodes, while they go on working. */
final class Relay implements Closeable {
    private static final int UPLOADS = 4;
    private static final int STATEMENTS = 16;
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration ABANDONED_AFTER = Duration.ofDays(7);
    private static final String PREFIX = "sluice-";

    private final Mailbox mailbox;
    private final Uplink nodes;
    private final ScheduledExecutorService poller = Executors.newSingleThreadScheduledExecutor(Parallel.DAEMONS);
    private final ExecutorService uploads = Executors.newFixedThreadPool(UPLOADS, Parallel.DAEMONS);
    private final ExecutorService statements = Executors.newFixedThreadPool(STATEMENTS, Parallel.DAEMONS);
    private final Set<String> seen = ConcurrentHashMap.newKeySet();
    private final Map<String, CompletableFuture<StagedPart>> forwarded = new ConcurrentHashMap<>();

    Relay(String stageDirectory, Configuration hadoop, DirectUplink nodes) throws IOException {
        Path root = new Path(stageDirectory);
        Path own = root.getFileSystem(hadoop).makeQualified(new Path(root, PREFIX + Names.newToken()));
        this.mailbox = new Mailbox(own.toUri(), new SerializableConfiguration(hadoop), Names.newToken());
        this.nodes = nodes.sharedBy(UPLOADS);
        mailbox.files().mkdirs(own, new FsPermission("700"));
        for (FileStatus other : mailbox.files().listStatus(root)) {
            boolean old = other.getModificationTime() > 0
                    && other.getModificationTime() < System.currentTimeMillis() - ABANDONED_AFTER.toMillis();
            if (old
                    && other.getPath().getName().matches(PREFIX + "[0-9a-f]{32}")
                    && other.getOwner()
                            .equals(mailbox.files().getFileStatus(own).getOwner())) {
                mailbox.files().delete(other.getPath(), true);
            }
        }
        var unused = poller.scheduleWithFixedDelay(this::poll, 0, POLL.toMillis(), TimeUnit.MILLISECONDS);
    }

    Uplink uplink() {
        return new StagedUplink(mailbox);
    }

    /** The results with their parts as the nodes hold them. */
    List<Task.Result> forwarded(List<Task.Result> results) {
        return results.stream()
                .map(result -> new Task.Result(
                        result.parts().stream()
                                .map(part -> Parallel.await(forward(part.upload(), part.content())))
                                .toList(),
                        result.digest(),
                        result.sample()))
                .toList();
    }

    @Override
    public void close() throws IOException {
        List.of(poller, uploads, statements).forEach(ExecutorService::shutdownNow);
        mailbox.files().delete(new Path(mailbox.directory()), true);
    }

    private void poll() {
        try {
            for (FileStatus file : mailbox.files().listStatus(new Path(mailbox.directory()))) {
                String name = file.getPath().getName();
                if (name.endsWith(Mailbox.REQUEST) && seen.add(name)) {
                    statements.execute(() -> serve(name.substring(0, name.length() - Mailbox.REQUEST.length())));
                }
            }
        } catch (IOException | RuntimeException e) {
            // A file can go while it is listed. A lasting fault fails the executors' own calls.
        }
    }

    private void serve(String token) {
        String request = token + Mailbox.REQUEST;
        try {
            Mailbox.Header header = mailbox.open(request, (own, body) -> own);
            Shipment shipment = header.shipment();
            if (shipment != null) {
                var unused = forward(token, shipment);
                return;
            }
            nodes.server(token.hashCode() >>> 1)
                    .select(
                            header.sql(),
                            header.structure(),
                            bodyOf(request),
                            header.format(),
                            result -> reply(token, "", result::transferTo));
            mailbox.files().delete(mailbox.path(request), false);
        } catch (IOException | RuntimeException e) {
            Io.run(() -> reply(token, SparkInput.explain(e).getMessage(), out -> {}));
        }
    }

    private CompletableFuture<StagedPart> forward(String token, Shipment content) {
        String request = token + Mailbox.REQUEST;
        return forwarded.computeIfAbsent(
                token,
                unused -> CompletableFuture.supplyAsync(
                        () -> {
                            StagedPart part = nodes.upload(content, bodyOf(request));
                            Io.run(() -> mailbox.files().delete(mailbox.path(request), false));
                            return part;
                        },
                        uploads));
    }

    private Http.BodyWriter bodyOf(String request) {
        return out -> mailbox.open(request, (header, body) -> body.transferTo(out));
    }

    private long reply(String token, String error, Http.BodyWriter body) throws IOException {
        return mailbox.put(token + Mailbox.REPLY, new Mailbox.Header(null, error, "", ""), body);
    }
}
