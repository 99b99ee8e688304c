package io.sluice.bridge;

import io.sluice.analysis.query.Argument;
import io.sluice.core.SluiceException;
import io.sluice.core.sql.TableName;
import io.sluice.core.sql.Token;
import io.sluice.core.sql.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Looks in the caller's own text for arguments that the engine would drop or mangle without a word: a misspelt name, a
 * condition without quotes, an INTERVAL, a DateTime. A call from inside another view is not in that text.
 */
public final class CallCheck {
    private static final List<String> OPERATORS = List.of(
            "=", "==", "!=", "<>", "<", ">", "<=", ">=", "AND", "OR", "IN", "LIKE", "ILIKE", "IS", "BETWEEN", "?");

    private CallCheck() {}

    /** @param arrived the arguments that did reach the sidecar */
    static void check(String query, TableName view, List<Argument> arguments, Map<String, List<String>> arrived) {
        Map<String, List<Tokens>> written = new HashMap<>();
        List<String> known = arguments.stream().map(Argument::name).toList();
        for (Tokens call : calls(query, view)) {
            Set<String> seen = new HashSet<>();
            for (Tokens argument : call.split(",")) {
                if (argument.size() < 3
                        || !argument.is(1, "=")
                        || !known.contains(argument.get(0).value())) {
                    throw new SluiceException(view + " has no argument " + argument
                            + "; write name = value, with one of " + String.join(", ", known));
                }
                String name = argument.get(0).value();
                if (!seen.add(name)) {
                    throw new SluiceException("the argument " + name + " is given twice");
                }
                checkValue(name, argument.from(2), arrived.containsKey(name));
                written.computeIfAbsent(name, first -> new ArrayList<>()).add(argument.from(2));
            }
        }
        for (String bound : List.of("since", "until")) {
            arrived.getOrDefault(bound, List.of())
                    .forEach(time -> checkZone(bound, time, written.getOrDefault(bound, List.of())));
        }
    }

    /**
     * A DateTime arrives as the clock of its own zone, which need not be the view's.
     *
     * @param values the argument in each of the query's calls, of which any may be the one at hand
     */
    private static void checkZone(String name, String time, List<Tokens> values) {
        boolean quoted = values.stream()
                .anyMatch(value -> value.size() == 1 && value.get(0).value().equals(time));
        if (!quoted && time.matches("[\\d-]+ [\\d:.]+") && values.stream().anyMatch(CallCheck::mayBeDateTime)) {
            throw new SluiceException("the argument " + name + " would lose its time zone; quote it, or write " + name
                    + " = toString(now() - 3600, 'UTC') || 'Z'");
        }
    }

    private static boolean mayBeDateTime(Tokens value) {
        boolean parameter = value.is(0, "{") || value.is(0, "_CAST");
        boolean text = (value.is(0, "toString") || value.is(0, "formatDateTime")) && value.closesLast(1);
        return !parameter && !text && value.list().stream().anyMatch(Token::isName);
    }

    private static void checkValue(String name, Tokens value, boolean arrived) {
        if (value.list().stream().anyMatch(token -> token.is("INTERVAL"))
                || value.calls().stream().anyMatch(call -> call.startsWith("toInterval"))) {
            throw new SluiceException(
                    "the argument " + name + " would lose the unit of its INTERVAL; give a number of seconds");
        }
        boolean dropped = !arrived && value.names().stream().anyMatch(word -> !word.matches("(?i)null|true|false"));
        if (dropped
                || OPERATORS.stream().anyMatch(operator -> !value.find(operator).isEmpty())) {
            throw new SluiceException(
                    "the argument " + name + " must be quoted, as in " + name + " = $$" + value + "$$");
        }
    }

    private static List<Tokens> calls(String query, TableName view) {
        try {
            Tokens tokens = Tokens.of(query);
            return IntStream.range(0, tokens.size())
                    .filter(i -> tokens.get(i).isName()
                            && tokens.get(i).value().equals(view.table())
                            && tokens.is(i + 1, "("))
                    .filter(i -> !tokens.is(i - 1, ".")
                            || (i >= 2 && tokens.get(i - 2).value().equals(view.database())))
                    .mapToObj(i -> tokens.inside(i + 1))
                    .toList();
        } catch (SluiceException cutShort) {
            return List.of(); // the engine keeps only the first 100 KB of a query
        }
    }
}
