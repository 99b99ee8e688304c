package io.sluice.offload;

import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.move.MoveCounter;
import io.sluice.core.sql.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Keeps answers clear of a rebalance's cut-overs. Each node's move counter is opened before a part leaves or joins it, and
 * closed once the part has arrived. A shard reads its counter after its rows. So if all counters are closed, and as they
 * were before the query began, every shard has answered from the same side of every cut-over.
 */
final class CutOvers {
    private static final Duration LIMIT = Duration.ofMinutes(1);
    private static final Duration PAUSE = Duration.ofMillis(10);

    private final Map<TableName, List<MoveCounter.Reading>> seen = new ConcurrentHashMap<>();

    List<ShardRequest.Answer> avoid(TableName table, Supplier<List<ShardRequest.Answer>> ask) {
        long firstOverlap = 0;
        for (int tries = 1; ; tries++) {
            List<MoveCounter.Reading> before = seen.get(table);
            List<ShardRequest.Answer> answers = ask.get();
            List<MoveCounter.Reading> after =
                    answers.stream().flatMap(answer -> answer.moves().stream()).toList();
            seen.put(table, after);
            boolean open = after.stream().anyMatch(MoveCounter.Reading::open);
            if (!open
                    && (after.equals(before)
                            || after.stream()
                                    .allMatch(reading -> reading.token().isEmpty()))) {
                return answers;
            }
            firstOverlap = tries == 1 ? System.nanoTime() : firstOverlap;
            if (tries > 2 && System.nanoTime() - firstOverlap > LIMIT.toNanos()) {
                throw new SluiceException("rows of " + table
                        + " have been moving between shards for a minute, so there is no whole answer;"
                        + " see `sluice rebalance status`");
            }
            if (open) {
                Parallel.sleep(PAUSE.multipliedBy(Math.min(tries, 50)));
            }
        }
    }
}
