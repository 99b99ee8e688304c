package io.sluice.doris.load;

import io.sluice.core.load.ColumnInputs;
import io.sluice.core.load.RowSink;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Rows that this thread feeds, as often as it is asked to. */
public record OneTask(Consumer<RowSink> feed) implements Tasks {
    @Override
    public Optional<String> digest() {
        return Optional.empty();
    }

    @Override
    public void check(Supplier<ColumnInputs> table) {
        // The feed matches its own columns.
    }

    @Override
    public int count() {
        return 1;
    }

    @Override
    public int slots() {
        return 1;
    }

    @Override
    public <R> List<R> run(Work<R> work, List<Integer> tasks) {
        return tasks.stream().map(task -> work.run(task, FIRST_ATTEMPT, feed)).toList();
    }
}
