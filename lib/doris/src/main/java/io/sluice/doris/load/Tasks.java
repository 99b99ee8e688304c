package io.sluice.doris.load;

import io.sluice.core.load.ColumnInputs;
import io.sluice.core.load.RowSink;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Rows that are split among tasks, and the means to run any of those again. */
public interface Tasks {
    /** The {@code attempt} of a task's first try. */
    String FIRST_ATTEMPT = "0-0";

    interface Work<R> extends Serializable {
        /** @param attempt differs between the tries at a task within one call of {@link Tasks#run} */
        R run(int task, String attempt, Consumer<RowSink> feed);
    }

    /** A digest that the input has without being read, if it has one. */
    Optional<String> digest();

    /** Fails if the input's columns do not suit the table. */
    void check(Supplier<ColumnInputs> table);

    int count();

    /** How many run at once. */
    int slots();

    /** The result of exactly one attempt of each of these tasks. */
    <R> List<R> run(Work<R> work, List<Integer> tasks);
}
