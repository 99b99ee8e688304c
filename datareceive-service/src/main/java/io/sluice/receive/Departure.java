package io.sluice.receive;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sluice.core.Io;
import io.sluice.core.Json;
import io.sluice.core.Parallel;
import io.sluice.core.client.ClickHouseException;
import io.sluice.core.client.HttpException;
import io.sluice.core.move.Mark;
import io.sluice.core.protocol.Doubt;
import io.sluice.core.sql.Sql;
import io.sluice.core.stage.NodeLoad;
import io.sluice.core.stage.Prepared;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Takes parts out of the table, and says afterwards which of them went, whatever was cut off.
 *
 * <p>The engine links a part's files into {@code detached}, covers the part with an empty one, and deletes both. That link
 * is only evidence here, since the move holds the files itself: it is renamed if the part went, and deleted if it did not.
 *
 * @param series the name of its records
 */
record Departure(MoveSite site, String series) {
    /** No such part; a replica has been told to merge it. */
    private static final Set<Integer> CHANGED = Set.of(232, 384);

    /** Time for a statement that has lost its caller to end. */
    private static final Duration GRACE = Duration.ofMillis(100);

    /** A part of the table, and the staged piece that has its files. */
    record Held(Mark.Part part, Prepared.Piece piece) {}

    record Intent(List<Held> parts, long millis) {}

    /** Writes down what {@link #detach} will take, oldest first. */
    void announce(List<Held> parts) {
        for (Held held : parts) {
            if (Files.exists(link(held))) {
                throw NodeLoad.conflict("there is a detached part " + link(held) + " already; attach or drop it");
            }
        }
        site.records().append(series, new Intent(parts, System.currentTimeMillis()));
    }

    /** Returns whether all went. The newest go first, so that those that a failure leaves are older than any that return. */
    boolean detach(List<Held> parts) {
        try {
            site.node()
                    .executeAs(
                            queryId(),
                            "ALTER TABLE " + site.table().sql() + " "
                                    + parts.reversed().stream()
                                            .map(held -> "DETACH PART "
                                                    + Sql.literal(held.part().name()))
                                            .collect(joining(", ")));
        } catch (ClickHouseException e) {
            int gone = gone(Doubt.UNKNOWN).size();
            if (!CHANGED.contains(e.code())) {
                throw e;
            }
            return gone == parts.size();
        } catch (HttpException e) {
            // If the node has died, its files show the outcome until it starts again.
            Parallel.sleep(GRACE);
            parts.forEach(held -> site.records().create(sighting(held), isOutOnDisk(held.part())));
            throw e;
        }
        parts.forEach(this::markGone);
        return true;
    }

    /** Of the parts last announced. */
    List<Held> gone(Doubt doubt) {
        Optional<Intent> intent = site.records().latest(series, Intent.class);
        List<Held> parts = intent.map(Intent::parts).orElse(List.of());
        if (!parts.stream().allMatch(held -> Files.exists(proof(held)))) {
            site.node().awaitEnd(queryId());
            site.catchUp();
            for (Held held : parts) {
                if (Files.exists(proof(held)) || !Files.exists(link(held))) {
                    continue;
                }
                if (site.binding().target().replicated()
                        || went(held, intent.orElseThrow().millis(), doubt)) {
                    markGone(held);
                } else {
                    FileTrees.delete(link(held));
                }
            }
        }
        return parts.stream().filter(held -> Files.exists(proof(held))).toList();
    }

    /** Deletes the evidence, which lies on each part's own disk. */
    void cleanUp() {
        site.records()
                .latest(series, Intent.class)
                .ifPresent(intent -> intent.parts().forEach(held -> FileTrees.delete(proof(held))));
    }

    private boolean went(Held held, long millis, Doubt doubt) {
        Optional<Boolean> sighted = site.records().read(sighting(held), Boolean.class);
        if (!isOutOnDisk(held.part())) {
            return false;
        }
        if (Long.parseLong(site.node().value("SELECT uptime()")) > (System.currentTimeMillis() - millis) / 1000 + 1) {
            return true;
        }
        // The node may have died before it took the part out, and have merged or mutated it since.
        Optional<Mark.Part> cover = site.mark().parts().stream()
                .filter(part -> part.covers(held.part()))
                .findFirst();
        if (cover.isEmpty() || held.part().covers(cover.get())) {
            return cover.isEmpty();
        }
        return sighted.orElseGet(() -> switch (doubt) {
            case ARRIVED -> true;
            case MISSING -> false;
            case UNKNOWN ->
                throw NodeLoad.conflict(
                        ("the node restarted while it detached %s of %s, and merges have since hidden whether it did. The part's files are in %s;"
                                        + " give --in-doubt arrived if the table lacks its rows, and --in-doubt missing if it has them")
                                .formatted(
                                        held.part().name(),
                                        site.table(),
                                        site.staging().directory(held.piece().name())));
        });
    }

    /** The cover is looked for first, since the engine deletes it last. */
    private static boolean isOutOnDisk(Mark.Part part) {
        try {
            if (Files.readString(cover(part).resolve("count.txt")).equals("0")) {
                return true;
            }
        } catch (IOException noCover) {
            // The part itself tells.
        }
        return !Files.exists(Path.of(part.path()));
    }

    /** The engine syncs none of this, and a power cut would bring the part back beside its copy. */
    private void markGone(Held held) {
        Io.run(() -> {
            Files.move(link(held), proof(held), StandardCopyOption.ATOMIC_MOVE);
            try {
                FileTrees.sync(cover(held.part()));
            } catch (NoSuchFileException deleted) {
                // So is the part.
            }
        });
        stagingOf(held).syncRenames();
    }

    /** It has the part's name, a level higher. */
    private static Path cover(Mark.Part part) {
        String[] fields = part.name().split("_", -1);
        fields[3] = Long.toString(Long.parseLong(fields[3]) + 1);
        return Path.of(part.path()).resolveSibling(String.join("_", fields));
    }

    private static Path link(Held held) {
        return Path.of(held.part().path())
                .resolveSibling("detached")
                .resolve(held.part().name());
    }

    private Path proof(Held held) {
        return stagingOf(held).directory(Json.digest(held));
    }

    private Staging stagingOf(Held held) {
        return new Staging(
                requireNonNull(Path.of(held.part().path()).getParent()),
                site.move().id());
    }

    /** The name of a record that belongs to the latest intent. */
    private String sighting(Held held) {
        return "sighted"
                + Json.digest(List.of(
                        held,
                        site.records()
                                .latest(series, Intent.class)
                                .orElseThrow()
                                .millis()));
    }

    private String queryId() {
        return "sluice_" + site.move().id() + "_detach";
    }
}
