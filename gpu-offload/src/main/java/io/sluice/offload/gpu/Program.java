package io.sluice.offload.gpu;

import io.sluice.analysis.scan.Span;
import io.sluice.core.bytes.ByteSink;
import io.sluice.core.bytes.Bytes;
import io.sluice.offload.condition.RowFilter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Conditions as the operations of conditions.cuh, followed by the tables that they and the kernel look things up in. */
final class Program {
    private static final int MAX_OPEN = 3;

    private enum Operation {
        END,
        OPEN,
        OR,
        CLOSE,
        TIMES,
        CODES
    }

    private final ByteSink words = new ByteSink();
    private final List<Integer> columns;

    /** @param extraColumns those that the kernel reads besides */
    Program(List<RowFilter> conditions, List<Integer> extraColumns) {
        columns = Stream.concat(conditions.stream().flatMap(Program::columns), extraColumns.stream())
                .distinct()
                .sorted()
                .toList();
        words.writeZeros(8 * conditions.size());
        Map<Integer, byte[]> truths = new LinkedHashMap<>();
        for (int i = 0; i < conditions.size(); i++) {
            Bytes.putLong(words.array(), 8 * i, size());
            emit(conditions.get(i), truths);
            emit(Operation.END);
        }
        truths.forEach((operand, accepted) -> {
            Bytes.putLong(words.array(), 8 * operand, size());
            words.write(accepted, 0, accepted.length);
            words.writeZeros(-accepted.length & 7);
        });
    }

    static boolean canRun(RowFilter condition) {
        return canRun(condition, 0);
    }

    /** The dataset's columns that are read, in the order of their slots in the segment table. */
    List<Integer> columns() {
        return columns;
    }

    /** Returns where they start, in bytes. */
    long append(LongStream values) {
        int start = words.size();
        values.forEach(this::add);
        return start;
    }

    int bytes() {
        return words.size();
    }

    void write(ByteBuffer out) {
        out.put(words.array(), 0, words.size());
    }

    private static boolean canRun(RowFilter condition, int open) {
        return switch (condition) {
            case RowFilter.Codes _, RowFilter.Times _ -> true;
            case RowFilter.All(var parts) -> parts.stream().allMatch(part -> canRun(part, open));
            case RowFilter.Any(var parts) -> open < MAX_OPEN && parts.stream().allMatch(part -> canRun(part, open + 1));
            default -> false;
        };
    }

    private static Stream<Integer> columns(RowFilter condition) {
        return condition instanceof RowFilter.Codes codes
                ? Stream.of(codes.column())
                : condition.parts().stream().flatMap(Program::columns);
    }

    private void emit(RowFilter condition, Map<Integer, byte[]> truths) {
        switch (condition) {
            case RowFilter.Codes(int column, byte[] accepted, var few, boolean negated) -> {
                emit(Operation.CODES, columns.indexOf(column));
                truths.put(size(), accepted);
                append(LongStream.of(0, negated ? 1 : 0, few == null ? -1 : few.length));
                append(few == null ? LongStream.empty() : Arrays.stream(few).asLongStream());
            }
            case RowFilter.Times(Span span) -> emit(Operation.TIMES, span.since(), span.until());
            case RowFilter.Any(var parts) -> {
                for (int i = 0; i < parts.size(); i++) {
                    emit(i == 0 ? Operation.OPEN : Operation.OR);
                    emit(parts.get(i), truths);
                }
                emit(Operation.CLOSE);
            }
            default -> condition.parts().forEach(part -> emit(part, truths));
        }
    }

    @SuppressWarnings("EnumOrdinal") // the kernels have the same enum
    private void emit(Operation operation, long... operands) {
        add(operation.ordinal());
        append(Arrays.stream(operands));
    }

    private void add(long word) {
        words.writeNumber(word, 8);
    }

    private int size() {
        return words.size() / 8;
    }
}
