package io.sluice.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ParallelTest {
    @Test
    void lanesTakeEachItemOnce() {
        List<Integer> items = IntStream.range(0, 500).boxed().toList();
        Queue<Integer> taken = new ConcurrentLinkedQueue<>();
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        Parallel.forEach(items, 3, item -> {
            taken.add(item);
            threads.add(Thread.currentThread());
        });
        assertThat(taken).containsExactlyInAnyOrderElementsOf(items);
        assertThat(threads).hasSizeBetween(1, 3);
    }

    @Test
    void aLanesFailureReachesTheCaller() {
        assertThatThrownBy(() -> Parallel.forEach(List.of(1, 2, 3), 2, item -> {
                    if (item == 2) {
                        throw new SluiceException("the second");
                    }
                }))
                .isInstanceOf(SluiceException.class)
                .hasMessage("the second");
    }
}
