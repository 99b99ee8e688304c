package io.sluice.receive;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Answers that a node gave in the last few seconds. A move makes a dozen calls, and would ask the same in each. */
final class Recent<K, V> {
    private static final long LIFE_NANOS = Duration.ofSeconds(5).toNanos();

    private record Answer<V>(V value, long nanos) {}

    private final Map<K, Answer<V>> answers = new ConcurrentHashMap<>();

    /** A failure is not kept. */
    V get(K question, Supplier<V> ask) {
        long now = System.nanoTime();
        answers.values().removeIf(answer -> now - answer.nanos > LIFE_NANOS);
        Answer<V> answer = answers.get(question);
        if (answer == null) {
            answer = new Answer<>(ask.get(), now);
            answers.put(question, answer);
        }
        return answer.value;
    }
}
