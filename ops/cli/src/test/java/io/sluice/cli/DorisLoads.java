package io.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.cli.standin.StandIn;
import io.sluice.cli.standin.Transactions;
import io.sluice.command.LoadFlags;
import io.sluice.core.Io;
import io.sluice.core.Json;
import io.sluice.core.Parallel;
import io.sluice.core.load.ColumnInputs;
import io.sluice.core.load.RowSink;
import io.sluice.core.sql.TableName;
import io.sluice.doris.load.DorisLoad;
import io.sluice.doris.load.Tasks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Loads into a stand-in from this JVM, whose tasks feed rows as text. */
final class DorisLoads implements AutoCloseable {
    final HeldTables tables = new HeldTables();
    final StandIn doris = new StandIn(tables, (call, done) -> this.gate.passes(call, done));
    volatile StandIn.Gate gate = (_, _) -> true;

    /** @param tasks each row has {@code |} between its values, with {@code -} for none and {@code NULL} */
    record Rows(List<List<String>> tasks) implements Tasks {
        @Override
        public Optional<String> digest() {
            return Optional.empty();
        }

        @Override
        public void check(Supplier<ColumnInputs> table) {
            assertThat(table.get().count()).isPositive();
        }

        @Override
        public int count() {
            return tasks.size();
        }

        @Override
        public int slots() {
            return count();
        }

        @Override
        public <R> List<R> run(Work<R> work, List<Integer> chosen) {
            return Parallel.map(
                    chosen,
                    task -> work.run(
                            task, FIRST_ATTEMPT, sink -> tasks.get(task).forEach(row -> add(row, sink))));
        }

        private static void add(String row, RowSink sink) {
            String[] values = row.split("\\|", -1);
            for (int i = 0; i < sink.inputs().count(); i++) {
                switch (i < values.length ? values[i] : "-") {
                    case "-" -> sink.inputs().omit(i);
                    case "NULL" -> sink.inputs().writer(i).addNull();
                    case String text -> sink.inputs().writer(i).addText(text);
                }
            }
            sink.rowsAdded(1);
        }
    }

    /** @param options each {@code name=value} */
    DorisLoad.Report load(TableName table, List<List<String>> tasks, String... options) {
        Map<String, String> given = new HashMap<>(Map.of("table", table.sql(), "max-wait", "20s"));
        Stream.of(options).map(option -> option.split("=", 2)).forEach(pair -> given.put(pair[0], pair[1]));
        try (DorisLoad load = new DorisLoad(LoadFlags.parse(given).settings(doris.doris()))) {
            return load.run(new Rows(tasks));
        }
    }

    long waiting() {
        return doris.transactions.count(Transactions.State.PRECOMMITTED);
    }

    /** With {@code -Ddoris.statements=FILE}, what was sent is kept for a check against Doris's grammar. */
    static void keep(Collection<String> statements) {
        String file = System.getProperty("doris.statements");
        if (file != null) {
            Io.call(() -> Files.write(
                    Path.of(file),
                    statements.stream().distinct().map(Json::write).toList(),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND));
        }
    }

    @Override
    public void close() {
        keep(tables.statements);
        doris.close();
    }
}
