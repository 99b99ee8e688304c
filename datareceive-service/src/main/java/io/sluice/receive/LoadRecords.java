package io.sluice.receive;

import static java.util.Objects.requireNonNull;

import io.sluice.core.commit.Decision;
import io.sluice.core.commit.LoadStatus;
import io.sluice.core.commit.StagedPart;
import io.sluice.core.durable.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * One load's directory in the ledger. Each file is created once through {@link DurableFiles}, in this order:
 *
 * <ul>
 *   <li>{@code binding}: a {@link Binding}
 *   <li>{@code <upload>.part}: a {@link StagedPart}, once all its files are verified and synced
 *   <li>{@code prepared}: the {@link Decision} that this node has promised it can carry out
 *   <li>{@code decision}: the {@link Decision} that stands; on the load's first node, this is the commit point
 *   <li>{@code attaching}: every part was in place, so one that is gone from now on has been attached
 *   <li>{@code finished}: the decision is carried out; the {@code .part} files are then deleted
 * </ul>
 *
 * @param lock held for each change of state
 */
record LoadRecords(Path directory, Object lock) {
    private static final String BINDING = "binding";
    private static final String PART = ".part";
    private static final String PREPARED = "prepared";
    private static final String DECISION = "decision";
    private static final String ATTACHING = "attaching";
    private static final String FINISHED = "finished";

    Optional<Binding> binding() throws IOException {
        return DurableFiles.read(directory.resolve(BINDING), Binding.class);
    }

    /** Returns the binding that stands. */
    Binding bind(Binding binding) throws IOException {
        Files.createDirectories(directory);
        DurableFiles.sync(requireNonNull(directory.getParent()));
        return first(BINDING, binding, Binding.class);
    }

    Optional<StagedPart> part(String upload) throws IOException {
        return DurableFiles.read(directory.resolve(upload + PART), StagedPart.class);
    }

    void add(StagedPart part) throws IOException {
        DurableFiles.create(directory.resolve(part.upload() + PART), part);
    }

    Optional<Decision> prepared() throws IOException {
        return DurableFiles.read(directory.resolve(PREPARED), Decision.class);
    }

    /** Returns the promise that stands. */
    Decision prepare(Decision commit) throws IOException {
        return first(PREPARED, commit, Decision.class);
    }

    Optional<Decision> decision() throws IOException {
        return DurableFiles.read(directory.resolve(DECISION), Decision.class);
    }

    /** Returns the decision that stands. */
    Decision decide(Decision proposal) throws IOException {
        return first(DECISION, proposal, Decision.class);
    }

    boolean takesUploads() {
        return !has(PREPARED) && !has(DECISION);
    }

    boolean isAttaching() {
        return has(ATTACHING);
    }

    void markAttaching() throws IOException {
        DurableFiles.create(directory.resolve(ATTACHING), true);
    }

    boolean isFinished() {
        return has(FINISHED);
    }

    void markFinished() throws IOException {
        DurableFiles.create(directory.resolve(FINISHED), true);
        for (Path file : Staging.list(directory)) {
            if (file.toString().endsWith(PART)) {
                Files.delete(file);
            }
        }
    }

    LoadStatus status(Binding binding) throws IOException {
        boolean finished = isFinished(); // read first: a finished load has a decision
        return new LoadStatus(binding.load(), decision().orElse(null), finished);
    }

    private boolean has(String file) {
        return Files.exists(directory.resolve(file));
    }

    private <T> T first(String file, T record, Class<T> type) throws IOException {
        DurableFiles.create(directory.resolve(file), record);
        return DurableFiles.read(directory.resolve(file), type).orElseThrow();
    }
}
