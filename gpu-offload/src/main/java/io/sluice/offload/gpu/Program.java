package io.sluice.offload.gpu;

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
        int inside = open + (condition instanceof RowFilter.Any ? 1 : 0);
        return condition instanceof RowFilter.Codes
                || condition instanceof RowFilter.Times
                || ((condition instanceof RowFilter.All || condition instanceof RowFilter.Any)
                        && inside <= MAX_OPEN
                        && condition.parts().stream().allMatch(part -> canRun(part, inside)));
    }

    private static Stream<Integer> columns(RowFilter condition) {
        return condition instanceof RowFilter.Codes codes
                ? Stream.of(codes.column())
                : condition.parts().stream().flatMap(Program::columns);
    }

    private void emit(RowFilter condition, Map<Integer, byte[]> truths) {
        if (condition instanceof RowFilter.Codes codes) {
            int[] few = codes.few();
            emit(Operation.CODES, columns.indexOf(codes.column()));
            truths.put(size(), codes.accepted());
            append(LongStream.of(0, codes.negated() ? 1 : 0, few == null ? -1 : few.length));
            append(few == null ? LongStream.empty() : Arrays.stream(few).asLongStream());
        } else if (condition instanceof RowFilter.Times times) {
            emit(Operation.TIMES, times.span().since(), times.span().until());
        } else if (condition instanceof RowFilter.Any) {
            for (int i = 0; i < condition.parts().size(); i++) {
                emit(i == 0 ? Operation.OPEN : Operation.OR);
                emit(condition.parts().get(i), truths);
            }
            emit(Operation.CLOSE);
        } else {
            condition.parts().forEach(part -> emit(part, truths));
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
