package io.sluice.core.table;

import static java.util.stream.Collectors.joining;

import io.sluice.core.sql.Token;
import io.sluice.core.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table's engine with its arguments, keys, TTL and settings, as the server prints them. */
public record EngineClause(Tokens tokens) {
    private static final Pattern REPLICATED = Pattern.compile("^(Replicated|Shared)(?=\\w*MergeTree$)");

    /** The engine's name without Replicated or Shared. */
    public String family() {
        return REPLICATED.matcher(tokens.get(0).value()).replaceFirst("");
    }

    public boolean isMergeTree() {
        return family().endsWith("MergeTree");
    }

    public boolean isReplicated() {
        return !family().equals(tokens.get(0).value());
    }

    /** Whether rows with equal keys are folded into fewer. */
    public boolean folds() {
        return isMergeTree() && !family().equals("MergeTree");
    }

    /** Whether an INSERT may change or drop a row whose key is unique. */
    public boolean foldsSingleRows() {
        return family().matches("(Summing|Graphite)MergeTree");
    }

    /** The arguments of the {@link #family}: without the Keeper path and the replica's name. */
    public List<Tokens> arguments() {
        List<Tokens> all = tokens.is(1, "(") ? tokens.inside(1).split(",") : List.of();
        boolean hasPath = isReplicated() && all.size() >= 2 && all.get(0).get(0).kind() == Token.Kind.STRING;
        return all.subList(hasPath ? 2 : 0, all.size());
    }

    /** Positions in the sorting key. system.tables leaves the direction out of sorting_key. */
    public List<Integer> descendingKeys() {
        int order = tokens.keyword("ORDER");
        List<Tokens> keys = order < 0
                ? List.of()
                : tokens.slice(order + 2, next(order, "SAMPLE", "UNIQUE", "TTL", "SETTINGS"))
                        .tupleElements();
        return IntStream.range(0, keys.size())
                .filter(i -> keys.get(i).keyword("DESC") > 0)
                .boxed()
                .toList();
    }

    /** The table's TTL rules with their keyword; empty if it has none. */
    public Tokens ttl() {
        return tokens.slice(next(0, "TTL", "SETTINGS"), next(0, "SETTINGS"));
    }

    public Optional<String> setting(String name) {
        return Optional.ofNullable(settings().get(name))
                .map(value -> Tokens.of(value).get(0).value());
    }

    /**
     * The clause of a table on this node alone that takes the same parts.
     *
     * @param overrides settings, with values as SQL; they name the table's storage
     * @param withTtl the rules that move parts then skip a place that the storage lacks
     */
    public String forScratch(Map<String, String> overrides, boolean withTtl) {
        int keys = tokens.is(1, "(") ? tokens.inside(1).size() + 3 : 1;
        int ttl = next(0, "TTL", "SETTINGS");
        Map<String, String> settings = settings();
        settings.keySet().removeAll(List.of("disk", "storage_policy"));
        settings.putAll(overrides);
        return "%s(%s) %s %s SETTINGS %s"
                .formatted(
                        family(),
                        arguments().stream().map(Tokens::toString).collect(joining(", ")),
                        tokens.slice(keys, ttl),
                        withTtl ? withOptionalMoves(ttl()) : "",
                        settings.entrySet().stream()
                                .map(setting -> setting.getKey() + " = " + setting.getValue())
                                .collect(joining(", ")));
    }

    private static String withOptionalMoves(Tokens ttl) {
        List<Token> rewritten = new ArrayList<>();
        for (int i = 0; i < ttl.size(); i++) {
            if (ttl.is(i - 2, "TO") && (ttl.is(i - 1, "DISK") || ttl.is(i - 1, "VOLUME")) && !ttl.is(i, "IF")) {
                rewritten.addAll(Tokens.of(" IF EXISTS").list());
            }
            rewritten.add(ttl.get(i));
        }
        return new Tokens(rewritten).toString();
    }

    private Map<String, String> settings() {
        Map<String, String> settings = new TreeMap<>();
        int at = tokens.keyword("SETTINGS");
        if (at >= 0) {
            tokens.from(at + 1)
                    .split(",")
                    .forEach(setting ->
                            settings.put(setting.get(0).value(), setting.from(2).toString()));
        }
        return settings;
    }

    /** The first of these keywords after a position, or the end. */
    private int next(int after, String... keywords) {
        return Stream.of(keywords)
                .mapToInt(tokens::keyword)
                .filter(at -> at > after)
                .min()
                .orElse(tokens.size());
    }
}
