package io.sluice.offload.condition;

import io.sluice.bridge.DatasetColumn;
import io.sluice.core.SluiceException;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.Token;
import io.sluice.core.sql.Tokens;
import io.sluice.core.type.Column;
import io.sluice.offload.store.Store;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Splits a condition at AND, OR and NOT where that is certain to keep its meaning, and leaves the rest whole. */
final class ConditionParser {
    private static final int MAX_NESTING = 200;
    /** What binds less tightly than OR, or holds an AND of its own. */
    private static final List<String> KEEP_WHOLE = List.of("?", "->", "AS", "CASE", ",");

    private static final List<String> ORDERINGS = List.of("<", "<=", ">", ">=");
    private static final List<String> ARITHMETIC = List.of("+", "-", "*", "/", "(", "INTERVAL");

    private final List<String> columns;
    private final List<String> untyped;

    ConditionParser(List<Column> columns) {
        this.columns = columns.stream().map(Column::name).toList();
        untyped = columns.stream()
                .filter(DatasetColumn::mayBeUntyped)
                .map(Column::name)
                .toList();
    }

    /** The tokens of one expression that is safe to put in brackets, with a name for each declared key or path. */
    Tokens tokens(String sql) {
        Tokens tokens = withPathsNamed(Tokens.of(sql));
        checkOrderings(tokens);
        int depth = 0;
        for (Token token : tokens.list()) {
            depth += token.nesting();
            if (depth > MAX_NESTING) {
                throw new SluiceException("an expression is nested over " + MAX_NESTING + " deep");
            }
            if (depth < 0) {
                break;
            }
            // The engine knows the values that it is sent as the table rows.
            if (token.is("OVER")
                    || token.is("SELECT")
                    || (token.isName() && token.value().equals("rows") && !columns.contains("rows"))) {
                throw new SluiceException("an expression cannot use a window function, a subquery or a table: " + sql);
            }
        }
        if (depth != 0 || tokens.isEmpty()) {
            throw new SluiceException(
                    tokens.isEmpty() ? "an expression is empty" : "the brackets do not match in: " + sql);
        }
        return tokens;
    }

    /** The engine orders a JSON path's numbers as numbers, which their texts cannot do. */
    private void checkOrderings(Tokens tokens) {
        for (int i = 0; i < tokens.size(); i++) {
            int at = i;
            if (tokens.get(at).isName()
                    && untyped.contains(tokens.get(at).value())
                    && (tokens.is(at + (tokens.is(at + 1, "NOT") ? 2 : 1), "BETWEEN")
                            || ORDERINGS.stream()
                                    .anyMatch(order -> tokens.is(at - 1, order) || tokens.is(at + 1, order)))) {
                throw new SluiceException(
                        "%s is held as text; to order it, declare it with a type, such as %1$s.:Int64, or write toString(%1$s)"
                                .formatted(tokens.get(at).value()));
            }
        }
    }

    private Tokens withPathsNamed(Tokens tokens) {
        List<Token> named = new ArrayList<>(tokens.list());
        List<String> paths = columns.stream()
                .filter(DatasetColumn::isPath)
                .sorted(Comparator.comparingInt(path -> -path.length()))
                .toList();
        for (String path : paths) {
            List<Token> wanted = Tokens.of(path).list();
            for (int at = 0; at + wanted.size() <= named.size(); at++) {
                List<Token> found = named.subList(at, at + wanted.size());
                if (IntStream.range(0, wanted.size())
                        .allMatch(i -> found.get(i).value().equals(wanted.get(i).value())
                                && (found.get(i).kind() == Token.Kind.STRING)
                                        == (wanted.get(i).kind() == Token.Kind.STRING))) {
                    found.clear();
                    named.add(at, new Token(Token.Kind.QUOTED_NAME, Sql.identifier(path), path, true));
                }
            }
        }
        return new Tokens(named);
    }

    Condition parse(Tokens tokens) {
        return parse(tokens, false);
    }

    Condition.Leaf whole(Tokens tokens) {
        return leaf(tokens, false);
    }

    private Condition parse(Tokens tokens, boolean negated) {
        Set<Integer> read = columnsIn(tokens);
        if ((read.size() <= 1 && !read.contains(Store.TIME))
                || KEEP_WHOLE.stream().anyMatch(word -> !tokens.find(word).isEmpty())) {
            return leaf(tokens, negated);
        }
        List<Tokens> alternatives = tokens.split("OR");
        boolean any = alternatives.size() > 1;
        List<Tokens> parts = any ? alternatives : tokens.conjuncts();
        if (parts.stream().anyMatch(Tokens::isEmpty)) {
            return leaf(tokens, negated); // such as and(a, b)
        }
        if (parts.size() > 1) {
            List<Condition> parsed =
                    parts.stream().map(part -> parse(part, negated)).toList();
            return any == negated ? new Condition.All(parsed) : new Condition.Any(parsed);
        }
        if (tokens.closesLast(0)) {
            return parse(tokens.inside(0), negated);
        }
        if (tokens.is(0, "NOT") && tokens.closesLast(1)) {
            return parse(tokens.inside(1), !negated);
        }
        List<Integer> and = tokens.find("AND");
        if (tokens.is(1, "BETWEEN") && isTime(tokens.slice(0, 1)) && and.size() == 1) {
            Tokens low = tokens.slice(2, and.get(0));
            Tokens high = tokens.from(and.get(0) + 1);
            if (isConstant(low) && isConstant(high)) {
                return parse(
                        Tokens.of("%s >= %s AND %1$s <= %s"
                                .formatted(tokens.get(0).source(), low, high)),
                        negated);
            }
        }
        return leaf(tokens, negated);
    }

    private Condition.Leaf leaf(Tokens tokens, boolean negated) {
        boolean bound = ORDERINGS.stream()
                .map(tokens::split)
                .anyMatch(sides -> sides.size() == 2
                        && ((isTime(sides.get(0)) && isConstant(sides.get(1)))
                                || (isConstant(sides.get(0)) && isTime(sides.get(1)))));
        return new Condition.Leaf(negated ? "NOT (" + tokens + ")" : tokens.toString(), columnsIn(tokens), bound);
    }

    private boolean isTime(Tokens tokens) {
        return tokens.size() == 1
                && tokens.get(0).isName()
                && tokens.get(0).value().equals(columns.get(Store.TIME));
    }

    /** Literals, calls and arithmetic over no column: nothing that binds less tightly than a comparison. */
    private boolean isConstant(Tokens tokens) {
        int depth = 0;
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            boolean allowed = token.kind() == Token.Kind.STRING
                    || token.kind() == Token.Kind.NUMBER
                    || ARITHMETIC.stream().anyMatch(token::is)
                    || (token.isName()
                            && tokens.is(i + 1, "(")
                            && (i == 0 || tokens.get(i - 1).kind() == Token.Kind.SYMBOL)
                            && !tokens.is(i - 1, ")"))
                    || (token.isName()
                            && tokens.is(i - 2, "INTERVAL")
                            && tokens.get(i - 1).kind() == Token.Kind.NUMBER);
            if (depth == 0 && !allowed) {
                return false;
            }
            depth += token.nesting();
        }
        return !tokens.isEmpty() && columnsIn(tokens).isEmpty();
    }

    private Set<Integer> columnsIn(Tokens tokens) {
        return tokens.names().stream()
                .map(columns::indexOf)
                .filter(index -> index >= 0)
                .collect(Collectors.toUnmodifiableSet());
    }
}
