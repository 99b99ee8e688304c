package io.sluice.core.sql;

import io.sluice.core.SluiceException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** A run of SQL tokens, with ways to take it apart at its top level of brackets. */
public record Tokens(List<Token> list) {
    public static Tokens of(String sql) {
        return new Tokens(Lexer.tokens(sql));
    }

    public int size() {
        return list.size();
    }

    public boolean isEmpty() {
        return list.isEmpty();
    }

    public Token get(int index) {
        return list.get(index);
    }

    public boolean is(int index, String text) {
        return index >= 0 && index < size() && get(index).is(text);
    }

    public Tokens slice(int from, int to) {
        return new Tokens(list.subList(from, to));
    }

    public Tokens from(int index) {
        return slice(index, size());
    }

    /** The positions of a symbol or keyword outside all brackets. */
    public List<Integer> find(String text) {
        List<Integer> found = new ArrayList<>();
        int depth = 0;
        for (int i = 0; i < size(); i++) {
            if (depth == 0 && is(i, text)) {
                found.add(i);
            }
            depth += get(i).nesting();
        }
        return found;
    }

    /**
     * The first position of a keyword outside all brackets in SQL that the server printed, or -1. It prints keywords in
     * capitals, which tells them from a column named {@code ttl}.
     */
    public int keyword(String word) {
        return find(word).stream()
                .filter(at -> get(at).source().equals(word))
                .findFirst()
                .orElse(-1);
    }

    public List<Tokens> split(String separator) {
        return isEmpty() ? List.of() : splitAt(find(separator));
    }

    /** Splits at each AND that does not belong to a BETWEEN. */
    public List<Tokens> conjuncts() {
        TreeSet<Integer> positions = new TreeSet<>(find("AND"));
        for (int between : find("BETWEEN")) {
            Optional.ofNullable(positions.higher(between)).ifPresent(positions::remove);
        }
        return splitAt(List.copyOf(positions));
    }

    /** The runs between the given positions, which are left out. */
    public List<Tokens> splitAt(List<Integer> positions) {
        List<Tokens> parts = new ArrayList<>();
        int start = 0;
        for (int position : positions) {
            parts.add(slice(start, position));
            start = position + 1;
        }
        parts.add(from(start));
        return parts;
    }

    /** What the bracket at {@code open} encloses. */
    public Tokens inside(int open) {
        int depth = 0;
        for (int i = open; i < size(); i++) {
            depth += get(i).nesting();
            if (depth == 0 && i > open) {
                return slice(open + 1, i);
            }
        }
        throw new SluiceException("a bracket is never closed in: " + this);
    }

    /** Whether the parenthesis at {@code open} is closed by the last token. */
    public boolean closesLast(int open) {
        return is(open, "(") && inside(open).size() == size() - open - 2;
    }

    /** The elements of {@code (a, b)} or {@code tuple(a, b)}; anything else is its own only element. */
    public List<Tokens> tupleElements() {
        int open = is(0, "tuple") ? 1 : 0;
        return closesLast(open) ? inside(open).split(",") : split(",");
    }

    /** The names that are called as functions. */
    public Set<String> calls() {
        Set<String> calls = new LinkedHashSet<>();
        for (int i = 0; i < size(); i++) {
            if (get(i).isName() && is(i + 1, "(")) {
                calls.add(get(i).value());
            }
        }
        return calls;
    }

    /** Every name that may be a column: for {@code a.b}, that is {@code a}, {@code b} and {@code a.b}. */
    public Set<String> names() {
        Set<String> names = new LinkedHashSet<>();
        String path = "";
        for (int i = 0; i < size(); i++) {
            if (get(i).isName() && !is(i + 1, "(")) {
                path = is(i - 1, ".") ? path + "." + get(i).value() : get(i).value();
                names.add(get(i).value());
                names.add(path);
            }
        }
        return names;
    }

    /** The SQL again, without comments. */
    @Override
    public String toString() {
        StringBuilder sql = new StringBuilder();
        for (Token token : list) {
            sql.append(token.spaced() && !sql.isEmpty() ? " " : "").append(token.source());
        }
        return sql.toString();
    }
}
