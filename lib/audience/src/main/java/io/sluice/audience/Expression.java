package io.sluice.audience;

import io.sluice.core.SluiceException;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.Token;
import io.sluice.core.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Compiles AND, OR and NOT over audiences and over conditions on one tag each. NOT follows SQL: a user whose tag is NULL
 * meets neither a condition on it nor its negation. On a tag with several values, a condition asks whether any meets it.
 */
public final class Expression {
    private static final int MAX_NESTING = 100;
    private static final List<String> UNEQUAL = List.of("!=", "<>");

    /** Those in a set, or all but those. So {@code a AND NOT b} needs no list of everyone, and keeps users who have no profile. */
    private record Users(Formula formula, boolean allBut) {
        Users not() {
            return new Users(formula, !allBut);
        }

        Users and(Users other) {
            if (allBut == other.allBut) {
                return new Users(formula.with(allBut ? "bitmapOr" : "bitmapAnd", other.formula), allBut);
            }
            return allBut ? other.and(this) : new Users(formula.with("bitmapAndnot", other.formula), false);
        }
    }

    private final Map<String, Catalog.Entry> entries;

    private Expression(Map<String, Catalog.Entry> entries) {
        this.entries = entries;
    }

    public static Formula compile(String text, Map<String, Catalog.Entry> entries) {
        Expression expression = new Expression(entries);
        Users users = expression.parse(Tokens.of(text), false, 0);
        return users.allBut ? expression.everyone().with("bitmapAndnot", users.formula) : users.formula;
    }

    private Users parse(Tokens tokens, boolean negated, int depth) {
        if (tokens.isEmpty() || depth > MAX_NESTING) {
            throw new SluiceException(
                    tokens.isEmpty()
                            ? "the expression, or a part of it, is empty"
                            : "the expression is nested over " + MAX_NESTING + " deep");
        }
        List<Tokens> alternatives = tokens.split("OR");
        boolean any = alternatives.size() > 1;
        List<Tokens> parts = any ? alternatives : tokens.conjuncts();
        if (parts.size() > 1) {
            return parts.stream()
                    .map(part -> parse(part, negated, depth + 1))
                    .reduce((left, right) -> any == negated
                            ? left.and(right)
                            : left.not().and(right.not()).not())
                    .orElseThrow();
        }
        if (tokens.is(0, "NOT")) {
            return parse(tokens.from(1), !negated, depth + 1);
        }
        return tokens.closesLast(0) ? parse(tokens.inside(0), negated, depth + 1) : leaf(tokens, negated);
    }

    private Users leaf(Tokens tokens, boolean negated) {
        List<Catalog.Entry> named = IntStream.range(0, tokens.size())
                .filter(at -> isEntry(tokens, at))
                .mapToObj(at -> entries.get(tokens.get(at).value()))
                .distinct()
                .toList();
        if (named.size() != 1) {
            throw new SluiceException(
                    named.isEmpty()
                            ? "'" + tokens + "' names no tag or audience; there are "
                                    + entries.keySet().stream().limit(50).toList()
                            : "'" + tokens
                                    + "' names several tags or audiences; join conditions on one each with AND and OR");
        }
        Catalog.Entry entry = named.get(0);
        String version = Long.toString(entry.version());
        String name = Sql.literal(entry.name());
        if (entry.kind() == Catalog.Kind.AUDIENCE) {
            if (tokens.size() > 1) {
                throw new SluiceException(
                        entry.name() + " is an audience, which stands by itself, unlike in '" + tokens + "'");
            }
            return new Users(Formula.everyoneIn(version), negated);
        }
        if (isEntry(tokens, 0) && tokens.is(1, "IS") && tokens.is(tokens.size() - 1, "NULL")) {
            return new Users(Formula.having(version, name), negated == tokens.is(2, "NOT"));
        }
        if (tokens.list().stream().anyMatch(token -> token.is("NULL"))
                || tokens.calls().stream().anyMatch(call -> call.matches("(?i)is(Not)?Null|ifNull|coalesce"))) {
            throw new SluiceException("a user without a value has no bitmap to test in '" + tokens + "'; write "
                    + entry.name() + " IS NULL");
        }
        // For a tag with several values, != and NOT IN mean that none is among them.
        List<Token> positive = new ArrayList<>(tokens.list());
        boolean inverted = negated;
        if (isEntry(tokens, 0) && (tokens.is(1, "NOT") || UNEQUAL.stream().anyMatch(sign -> tokens.is(1, sign)))) {
            positive.remove(1);
            positive.addAll(1, tokens.is(1, "NOT") ? List.of() : Tokens.of(" =").list());
            inverted = !negated;
        }
        String condition = onValue(new Tokens(positive), entry);
        if (inverted && !entry.detail().several()) {
            Formula notFalse = Formula.union(version, "tag = " + name + " AND ifNull((" + condition + ") != 0, 1)");
            return new Users(Formula.having(version, name).with("bitmapAndnot", notFalse), false);
        }
        return new Users(Formula.union(version, "tag = " + name + " AND (" + condition + ")"), inverted);
    }

    /** Text stays as it is, so that the table's key finds its rows. */
    private String onValue(Tokens tokens, Catalog.Entry tag) {
        String type = tag.detail().type();
        List<Token> value = Tokens.of(
                        type.equals("String") ? " value" : " accurateCastOrNull(value, " + Sql.literal(type) + ")")
                .list();
        return new Tokens(IntStream.range(0, tokens.size())
                        .boxed()
                        .flatMap(at -> isEntry(tokens, at) ? value.stream() : Stream.of(checked(tokens, at)))
                        .toList())
                .toString();
    }

    /** These would silently mean the columns of the bitmaps' own table. */
    private static Token checked(Tokens tokens, int at) {
        Token token = tokens.get(at);
        if (token.isName()
                && !tokens.is(at + 1, "(")
                && List.of("version", "tag", "value", "bucket", "bitmap").contains(token.value())) {
            throw new SluiceException("there is no tag " + token.value());
        }
        return token;
    }

    private boolean isEntry(Tokens tokens, int at) {
        return tokens.get(at).isName() && entries.containsKey(tokens.get(at).value()) && !tokens.is(at + 1, "(");
    }

    /** All who were in the input of a current tag. */
    private Formula everyone() {
        return entries.values().stream()
                .filter(entry -> entry.kind() == Catalog.Kind.TAG)
                .map(entry -> Long.toString(entry.version()))
                .distinct()
                .map(Formula::everyoneIn)
                .reduce((left, right) -> left.with("bitmapOr", right))
                .orElseThrow(() -> new SluiceException("NOT by itself needs a tag, whose users say who everyone is"));
    }
}
