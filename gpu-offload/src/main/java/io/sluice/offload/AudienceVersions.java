package io.sluice.offload;

import io.sluice.analysis.query.Arguments;
import io.sluice.audience.Catalog;
import io.sluice.audience.Space;
import io.sluice.bridge.ViewSet;
import io.sluice.core.Parallel;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the versions of a query's audiences once, so that every shard takes the same. */
final class AudienceVersions {
    static final String ARGUMENT = "audience";
    private static final int MAX_AUDIENCES = 16;

    private record Known(Space space, Map<String, Catalog.Entry> entries) {}

    private final ClickHouse reader;
    private final Map<String, Known> known = new ConcurrentHashMap<>();

    AudienceVersions(ClickHouse reader) {
        this.reader = reader;
    }

    /** Answers for each audience by name, or once for the empty name if there is none. */
    <T> List<T> forEach(ViewSet views, Arguments arguments, BiFunction<String, Arguments, T> answer) {
        if (!arguments.has(ARGUMENT)) {
            return List.of(answer.apply("", arguments));
        }
        List<String> names = Stream.of(
                        arguments.text(ARGUMENT).replaceAll("[\\[\\]']", "").split(",", -1))
                .map(String::strip)
                .distinct()
                .toList();
        String database = views.dataset().audiences();
        if (database.isEmpty() || !views.tenant().isEmpty() || names.size() > MAX_AUDIENCES) {
            throw new SluiceException(
                    database.isEmpty()
                            ? "the dataset has no audiences; give it some with `sluice dataset alter --audiences DB`"
                            : views.tenant().isEmpty()
                                    ? "at most " + MAX_AUDIENCES + " audiences can be compared"
                                    : "a tenant's views take no audience, since those span all tenants");
        }
        // The catalog is read while the shards work with the versions that it had last time, since they seldom change.
        Known earlier = known.get(database);
        CompletableFuture<Known> reading = Parallel.start(() -> read(database, earlier));
        if (earlier != null && earlier.entries.keySet().containsAll(names)) {
            try {
                List<T> answers = answer(names, earlier, arguments, answer);
                if (names.stream()
                        .allMatch(name -> Objects.equals(
                                earlier.entries.get(name),
                                Parallel.await(reading).entries.get(name)))) {
                    return answers;
                }
            } catch (SluiceException e) {
                if (Parallel.await(reading).equals(earlier)) {
                    throw e;
                }
            }
        }
        return answer(names, Parallel.await(reading), arguments, answer);
    }

    private Known read(String database, @Nullable Known earlier) {
        Space space = earlier == null ? Space.open(reader, database) : earlier.space;
        Known now = new Known(space, new Catalog(space).current());
        known.put(database, now);
        return now;
    }

    private static <T> List<T> answer(
            List<String> names, Known known, Arguments arguments, BiFunction<String, Arguments, T> answer) {
        return names.stream().map(name -> Catalog.require(known.entries, Catalog.Kind.AUDIENCE, name)).toList().stream()
                .map(audience -> {
                    Map<String, List<String>> values = new HashMap<>(arguments.values());
                    values.put(ARGUMENT, List.of(Long.toString(audience.version())));
                    return answer.apply(audience.name(), new Arguments(values));
                })
                .toList();
    }
}
