package io.sluice.cli.standin;

import static java.util.Objects.requireNonNull;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Labels and the states of transactions, with Doris's own messages. */
public final class Transactions {
    public enum State {
        PREPARE,
        PRECOMMITTED,
        COMMITTED,
        VISIBLE,
        ABORTED
    }

    /** A label that is in use. */
    static final class Taken extends SluiceException {
        private static final long serialVersionUID = 1;
        final String jobStatus;

        private Taken(Transaction holder) {
            super("Label [%s] has already been used, relate to txn [%d], status [%s]."
                    .formatted(holder.label, holder.id, holder.state));
            jobStatus = switch (holder.state) {
                case PREPARE -> "RUNNING";
                case PRECOMMITTED -> "PRECOMMITTED";
                default -> "FINISHED";
            };
        }
    }

    private static final class Transaction {
        final long id;
        final String label;
        State state = State.PREPARE;
        Runnable publication = () -> {};

        Transaction(long id, String label) {
            this.id = id;
            this.label = label;
        }
    }

    private final Map<Long, Transaction> all = new HashMap<>();
    private long last = 1000;

    public synchronized long count(State state) {
        return all.values().stream()
                .filter(transaction -> transaction.state == state)
                .count();
    }

    /** As an hour without a commit does. */
    public synchronized void expire() {
        all.values().stream()
                .filter(transaction -> transaction.state == State.PRECOMMITTED)
                .forEach(transaction -> transaction.state = State.ABORTED);
    }

    /** As 2,000 later loads do. */
    public synchronized void forget() {
        all.values().removeIf(transaction -> transaction.state == State.VISIBLE || transaction.state == State.ABORTED);
    }

    synchronized long begin(String label) {
        if (!label.matches("[-\\w:]{1,128}")) {
            throw new SluiceException("Label format error. label: " + label);
        }
        holder(label).ifPresent(holder -> {
            throw new Taken(holder);
        });
        all.put(++last, new Transaction(last, label));
        return last;
    }

    synchronized void precommit(long id, Runnable publication) {
        Transaction transaction = require(id, State.PREPARE);
        transaction.state = State.PRECOMMITTED;
        transaction.publication = publication;
    }

    /** The rows become visible a moment later. */
    synchronized void commit(long id) {
        require(id, State.PRECOMMITTED).state = State.COMMITTED;
        var _ = Parallel.start(() -> publish(id));
    }

    synchronized boolean publish(long id) {
        Transaction transaction = all.get(id);
        if (transaction == null || transaction.state != State.COMMITTED) {
            return false;
        }
        transaction.publication.run();
        transaction.state = State.VISIBLE;
        return true;
    }

    synchronized void abort(long id) {
        require(id, State.PREPARE, State.PRECOMMITTED).state = State.ABORTED;
    }

    synchronized void rollBack(long id) {
        Transaction transaction = all.get(id);
        if (transaction != null && transaction.state == State.PREPARE) {
            transaction.state = State.ABORTED;
        }
    }

    synchronized long idOf(String label) {
        return holder(label).orElseThrow(() -> new SluiceException("running transaction not found, label=" + label)).id;
    }

    private Optional<Transaction> holder(String label) {
        return all.values().stream()
                .filter(transaction -> transaction.label.equals(label) && transaction.state != State.ABORTED)
                .findFirst();
    }

    private Transaction require(long id, State... allowed) {
        Transaction transaction = all.get(id);
        if (transaction != null && List.of(allowed).contains(transaction.state)) {
            return transaction;
        }
        throw new SluiceException("transaction [" + id + "] "
                + switch (transaction == null ? null : transaction.state) {
                    case null -> "not found";
                    case ABORTED -> "is already aborted. abort reason: timeout by txn manager";
                    case PREPARE -> "is prepare, not pre-committed.";
                    default ->
                        "is already " + requireNonNull(transaction).state.name().toLowerCase(Locale.ROOT)
                                + ", not pre-committed.";
                });
    }
}
