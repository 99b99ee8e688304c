package io.sluice.receive;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.core.Io;
import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.Http;
import io.sluice.core.client.HttpException;
import io.sluice.core.protocol.Decision;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.protocol.Inspection;
import io.sluice.core.protocol.Load;
import io.sluice.core.protocol.LoadStatus;
import io.sluice.core.protocol.Names;
import io.sluice.core.protocol.Route;
import io.sluice.core.protocol.Share;
import io.sluice.core.protocol.Shipment;
import io.sluice.core.protocol.StagedPart;
import io.sluice.core.sql.Sql;
import io.sluice.core.stage.NodeLoad;
import io.sluice.core.table.Disk;
import io.sluice.core.table.TableDefinition;
import io.sluice.service.Call;
import io.sluice.service.HttpService;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** The HTTP interface: routes, and who may call them. */
public final class DataReceive implements HttpService.Endpoint, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DataReceive.class);
    private static final Set<String> STEPS =
            Set.of("PUT", "GET", "PUT parts", "POST prepare", "POST decide", "POST finish");

    private static final Set<String> LOGGED = Set.of("PUT", "move detach", "move attach", "move restore", "move end");

    private final String nodeUrl;
    private final Ledger ledger;
    private final Limits limits;
    private final Semaphore uploads;
    private final Metrics metrics;
    private final RecentGrants grants = new RecentGrants();
    private final Rebalances rebalances;

    /** @param ledgerDirectory outside every table's directory, and used by no other process */
    public DataReceive(String nodeUrl, Path ledgerDirectory, Limits limits) {
        Http.url(nodeUrl);
        this.nodeUrl = nodeUrl;
        this.ledger = new Ledger(ledgerDirectory);
        this.limits = limits;
        this.uploads = new Semaphore(limits.maxUploads());
        this.rebalances = new Rebalances(ledger, limits, grants);
        this.metrics = new Metrics(() -> limits.maxUploads() - uploads.availablePermits());
    }

    @Override
    public byte[] handle(Call call) throws IOException {
        return reply(call).getBytes(UTF_8);
    }

    private String reply(Call call) throws IOException {
        List<String> path = call.path();
        if (path.equals(List.of("health"))) {
            return HttpService.health(nodeUrl);
        }
        if (path.equals(List.of("metrics"))) {
            return metrics.text();
        }
        if (String.join("/", path).equals(Inspection.PATH)) {
            return Json.write(SelfInspection.of(caller(call), ledger, limits));
        }
        if (path.size() == 4
                && path.subList(0, 2).equals(List.of("v1", "rebalances"))
                && call.method().equals("POST")
                && Rebalances.STEPS.contains(path.get(3))) {
            String run = Names.token(path.get(2));
            return timed(
                    "move " + path.get(3),
                    () -> "rebalance " + run
                            + call.optionalParameter("move")
                                    .filter(move -> !move.isEmpty())
                                    .map(move -> ", move " + Sql.literal(move))
                                    .orElse(""),
                    () -> rebalances.handle(call, path.get(3), run, caller(call)));
        }
        String step = call.method() + (path.size() > 3 ? " " + path.get(3) : "");
        if (path.size() < 3 || !path.subList(0, 2).equals(List.of("v1", "runs")) || !STEPS.contains(step)) {
            throw call.unknown();
        }
        String run = Names.token(path.get(2));
        return timed(step, () -> loadOf(run), () -> handle(call, step, run));
    }

    private String loadOf(String run) {
        return ledger.records(run)
                        .read(Binding.RECORD, Binding.class)
                        .map(binding -> "load " + binding.load().id() + " into "
                                + binding.load().table() + ", ")
                        .orElse("")
                + "run " + run;
    }

    /** @param subject what the call belongs to, for the log */
    private String timed(String step, Supplier<String> subject, Io.Work<Object> work) throws IOException {
        long start = System.nanoTime();
        int status = 500;
        try {
            String reply = Json.write(work.get());
            status = 200;
            if (LOGGED.contains(step)) {
                LOG.info("{}: {}", subject.get(), step);
            }
            return reply;
        } catch (SluiceException e) {
            status = e instanceof HttpException refusal ? refusal.status() : HttpException.BAD_REQUEST;
            LOG.atLevel(status == HttpException.BUSY ? Level.DEBUG : Level.WARN)
                    .log(() -> subject.get() + ": " + step + " was refused: " + Sql.literal(e.getMessage()));
            throw e;
        } finally {
            metrics.call(step, status, System.nanoTime() - start);
        }
    }

    @Override
    public void close() throws IOException {
        ledger.close();
    }

    private ClickHouse caller(Call call) {
        return new ClickHouse(
                nodeUrl,
                Credentials.fromHeader(call.header("Authorization"))
                        .orElseThrow(() -> new HttpException(
                                HttpException.UNAUTHORIZED,
                                "send a ClickHouse user and password by basic authentication")));
    }

    private Object handle(Call call, String step, String run) throws IOException {
        ClickHouse node = caller(call);
        FileRecords records = ledger.records(run);
        Optional<Binding> binding = records.read(Binding.RECORD, Binding.class);
        if (step.equals("PUT") || binding.isEmpty()) {
            node.query("SELECT 1"); // nothing is read from, or told to, a stranger
            if (!step.equals("PUT")) {
                throw new HttpException(HttpException.NOT_FOUND, "there is no run " + run);
            }
            return begin(records, node, run, call.message(Load.class), call.numberParameter("node"));
        }
        String grant = "INSERT ON " + binding.get().load().table().sql();
        if (step.equals("PUT parts")) {
            grants.require(node, grant); // an upload changes no table, and there may be thousands
        } else {
            node.require(grant);
        }
        PartsLoad load = new PartsLoad(binding.get(), records, node);
        if (step.equals("PUT parts")) {
            return receive(load, call);
        }
        // The body is read first, so that a slow caller holds no lock.
        Supplier<Object> change = change(call, step, binding.get().load(), load);
        synchronized (step.equals("GET") ? load : records.lock()) {
            return change.get();
        }
    }

    private static LoadStatus begin(FileRecords records, ClickHouse node, String run, Load load, long position) {
        node.require("INSERT ON " + load.table().sql());
        if (!load.run().equals(run)
                || load.route() != Route.PARTS
                || position < 0
                || position >= load.nodes().size()) {
            throw new SluiceException("the message does not describe this run and node");
        }
        Binding binding = records.read(Binding.RECORD, Binding.class)
                .orElseGet(() -> new Binding(
                        load,
                        (int) position,
                        Disk.choose(node, TableDefinition.read(node, load.table()))
                                .orElseThrow(() ->
                                        new SluiceException(load.table() + " has no plain local disk for new parts"))));
        if (!binding.load().equals(load) || binding.position() != position) {
            throw NodeLoad.conflict("the run " + run + " has begun as another load");
        }
        PartsLoad own = new PartsLoad(binding, records, node);
        own.begin();
        return own.status();
    }

    private static Supplier<Object> change(Call call, String step, Load names, PartsLoad load) throws IOException {
        if (step.equals("GET")) {
            return load::status;
        }
        if (step.equals("POST prepare")) {
            Share share = call.message(Share.class);
            return () -> {
                load.prepare(share);
                return load.status();
            };
        }
        Decision decision = call.message(Decision.class);
        if (step.equals("POST decide")) {
            return () -> load.decide(decision);
        }
        Doubt doubt = call.jsonParameter("doubt", Doubt.class);
        return () -> {
            load.finish(decision, doubt);
            LOG.info("load {} into {} is {}", names.id(), names.table(), decision.commit() ? "published" : "aborted");
            return load.status();
        };
    }

    private StagedPart receive(PartsLoad load, Call call) throws IOException {
        if (call.path().size() != 5) {
            throw call.unknown();
        }
        if (!uploads.tryAcquire()) {
            throw new HttpException(
                    HttpException.BUSY, limits.maxUploads() + " uploads are running, which is its limit");
        }
        try {
            StagedPart part = load.receive(
                    Names.token(call.path().get(4)),
                    call.jsonParameter("content", Shipment.class),
                    call.body(),
                    limits);
            metrics.received(part);
            return part;
        } finally {
            uploads.release();
        }
    }
}
