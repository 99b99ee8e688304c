package io.sluice.receive;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.HttpException;
import io.sluice.core.move.Move;
import io.sluice.core.move.MoveClient;
import io.sluice.core.move.MoveSteps;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.protocol.Names;
import io.sluice.core.sql.TableName;
import io.sluice.core.stage.NodeLoad;
import io.sluice.core.stage.Records;
import io.sluice.service.Call;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** The calls of rebalances: who may make them, and of which epoch. */
final class Rebalances {
    static final Set<String> STEPS =
            Set.of("join", "end", "offer", "send", "piece", "check", "detach", "attach", "restore", "status", "finish");

    private static final String EPOCH = "epoch";

    /** A grant that every user who can log in has. */
    private static final String NOTHING = "NONE ON *.*";

    private record Asked(Credentials account, String what) {}

    private final Ledger ledger;
    private final Limits limits;
    private final RecentGrants grants;
    private final Recent<Asked, MoveBinding.Table> tables = new Recent<>();

    Rebalances(Ledger ledger, Limits limits, RecentGrants grants) {
        this.grants = grants;
        this.ledger = ledger;
        this.limits = limits;
    }

    Object handle(Call call, String step, String run, ClickHouse node) throws IOException {
        int epoch = (int) call.numberParameter("epoch");
        if (step.equals("join") || step.equals("end")) {
            NodeLoad.checkIdentity(node.identity(), call.parameter("node"));
            Arrays.stream(call.message(TableName[].class)).forEach(table -> node.require(Move.grants(table)));
            return step.equals("join") ? join(run, epoch) : end(run, epoch);
        }
        String id = Names.token(call.parameter("move"));
        FileRecords records = ledger.move(run, id);
        if (step.equals("offer") || step.equals("piece")) {
            grants.require(node, NOTHING); // nothing is read from a stranger
            boolean source = step.equals("offer");
            Move move = source ? call.message(Move.class) : call.jsonParameter("content", Move.class);
            grants.require(node, Move.grants(move.table()));
            MoveBinding.Table table = tables.get(
                    new Asked(node.account(), run + move.table().sql()),
                    () -> MoveBinding.Table.read(node, move.table()));
            NodeLoad.checkIdentity(table.definition().nodeIdentity(), call.parameter("node"));
            NodeMove own = new NodeMove(bind(run, epoch, records, MoveBinding.of(table, move, source)), records, node);
            return source ? own.offer() : own.receive(call.body(), limits);
        }
        Optional<MoveBinding> binding = records.read(Binding.RECORD, MoveBinding.class);
        if (binding.isEmpty()) {
            grants.require(node, NOTHING);
            synchronized (ledger.rebalance(run).lock()) {
                checkEpoch(run, epoch);
                if (records.has(Binding.RECORD)) {
                    throw new HttpException(HttpException.BUSY, "the move " + id + " has only just begun");
                }
                if (step.equals("finish")) {
                    records.create(Records.FINISHED, true); // a piece may still be on its way
                }
            }
            return withoutMove(step, id);
        }
        grants.require(node, Move.grants(binding.get().move().table()));
        NodeMove own = new NodeMove(binding.get(), records, node);
        if (step.equals("send")) {
            checkEpoch(run, epoch);
            grants.require(node, "READ ON REMOTE"); // such a user can already make this machine call any address
            MoveSteps.Send send = call.message(MoveSteps.Send.class);
            return own.send(send, new MoveClient(send.target(), run, epoch, node.account()));
        }
        // The body is read first, so that a slow caller holds no lock.
        Supplier<Object> change = change(call, step, own);
        synchronized (records.lock()) {
            checkEpoch(run, epoch);
            return records.has(Records.FINISHED) && !step.equals("finish") ? withoutMove(step, id) : change.get();
        }
    }

    private static Supplier<Object> change(Call call, String step, NodeMove move) throws IOException {
        long called = System.nanoTime();
        return switch (step) {
            case "detach" -> with(call.message(MoveSteps.Leave.class), leave -> move.detach(leave, called));
            case "attach" -> with(call.message(MoveSteps.Land.class), move::attach);
            case "restore" -> with(call.message(Boolean.class), move::restore);
            case "status" -> with(call.message(Doubt.class), doubt -> List.of(move.status(doubt)));
            case "check" -> move::check;
            default -> move::finish;
        };
    }

    private static <T> Supplier<Object> with(T message, Function<T, Object> step) {
        return () -> step.apply(message);
    }

    private static Object withoutMove(String step, String id) {
        return switch (step) {
            case "status" -> List.of();
            case "finish" -> true;
            default -> throw new HttpException(HttpException.NOT_FOUND, "there is no open move " + id);
        };
    }

    /** Under the run's lock, so that a later epoch either lists the move or has shut it out. */
    private MoveBinding bind(String run, int epoch, FileRecords records, MoveBinding proposal) {
        synchronized (ledger.rebalance(run).lock()) {
            checkEpoch(run, epoch);
            if (records.has(Records.FINISHED)
                    || !records.directory().endsWith(proposal.move().id())) {
                throw NodeLoad.conflict("the move " + proposal.move().id() + " has ended");
            }
            MoveBinding standing = records.first(Binding.RECORD, proposal, MoveBinding.class);
            if (!standing.move().equals(proposal.move()) || standing.source() != proposal.source()) {
                throw NodeLoad.conflict("the move " + proposal.move().id() + " has begun as another");
            }
            return standing;
        }
    }

    private List<String> join(String run, int epoch) {
        FileRecords records = ledger.rebalance(run);
        synchronized (records.lock()) {
            if (records.has(Records.FINISHED)) {
                return List.of();
            }
            records.create(EPOCH + epoch, true);
            checkEpoch(run, epoch);
            return openMoves(run);
        }
    }

    private boolean end(String run, int epoch) {
        FileRecords records = ledger.rebalance(run);
        synchronized (records.lock()) {
            if (!records.has(Records.FINISHED)) {
                checkEpoch(run, epoch);
                if (!openMoves(run).isEmpty()) {
                    throw NodeLoad.conflict("the moves " + openMoves(run) + " are not finished");
                }
                records.create(Records.FINISHED, true);
            }
        }
        records.trim(Set.of(Records.FINISHED));
        return true;
    }

    private List<String> openMoves(String run) {
        return ledger.rebalance(run).names("").stream()
                .filter(name -> ledger.move(run, name).has(Binding.RECORD))
                .toList();
    }

    private void checkEpoch(String run, int epoch) {
        FileRecords records = ledger.rebalance(run);
        int latest = records.names(EPOCH).stream()
                .mapToInt(name -> Integer.parseInt(name.substring(EPOCH.length())))
                .max()
                .orElse(-1);
        if (epoch != latest || records.has(Records.FINISHED)) {
            throw NodeLoad.conflict(
                    "another process has taken over the rebalance, or this service has lost its ledger");
        }
    }
}
