package io.sluice.offload.condition;

import io.sluice.core.SluiceException;
import io.sluice.core.eval.Evaluator;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.Token;
import io.sluice.core.sql.Tokens;
import io.sluice.core.type.Column;
import io.sluice.core.type.DataType;
import io.sluice.core.vector.Block;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Looks up the dictionaries that a dataset lists. The account without grants computes a call's arguments, and the
 * reader makes only the call itself, so that no text of the caller's runs with the reader's rights.
 */
record DictionaryCalls(Evaluator reader, Evaluator account, List<String> listed) {
    private static final Pattern LOOKUP = Pattern.compile("(?i)dict(Get\\w*|Has|IsIn)");

    /** Each call has become a further column. */
    record Resolved(List<String> expressions, Block values) {}

    static boolean isLookup(String function) {
        return LOOKUP.matcher(function).matches();
    }

    Resolved resolve(List<String> expressions, Block values, int rows) {
        Block extended = values;
        List<String> rewritten = new ArrayList<>();
        for (String expression : expressions) {
            Tokens tokens = Tokens.of(expression);
            // From the last call back, so that none is inside the one at hand.
            for (int at = tokens.size() - 1; at >= 0; at--) {
                if (tokens.get(at).isName()
                        && tokens.is(at + 1, "(")
                        && isLookup(tokens.get(at).value())) {
                    Tokens arguments = tokens.inside(at + 1);
                    String name = "_sluice_lookup_" + extended.columns().size();
                    Block found = lookUp(tokens.get(at).value(), arguments.split(","), extended, rows);
                    extended = extended.with(
                            new Column(name, found.columns().get(0).type()),
                            found.vectors().get(0));
                    tokens = Tokens.of(tokens.slice(0, at) + " " + name + " " + tokens.from(at + arguments.size() + 3));
                }
            }
            rewritten.add(tokens.toString());
        }
        return new Resolved(rewritten, extended);
    }

    private Block lookUp(String function, List<Tokens> arguments, Block values, int rows) {
        String dictionary = arguments.isEmpty() || !isText(arguments.get(0))
                ? ""
                : arguments.get(0).get(0).value();
        if (!listed.contains(dictionary)) {
            throw new SluiceException(function + " must name, in quotes, one of the dataset's dictionaries: "
                    + (listed.isEmpty() ? "it has none" : String.join(", ", listed)));
        }
        Block inputs = Block.empty(List.of());
        List<String> passed = new ArrayList<>();
        for (Tokens argument : arguments) {
            String name = "_sluice_argument_" + passed.size();
            passed.add(isText(argument) ? Sql.literal(argument.get(0).value()) : name);
            if (!isText(argument)) {
                Block value = evaluate(account, argument.toString(), values, rows);
                inputs = inputs.with(
                        new Column(name, value.columns().get(0).type()),
                        value.vectors().get(0));
            }
        }
        return evaluate(reader, function + "(" + String.join(", ", passed) + ")", inputs, rows);
    }

    /** A result of no rows has no columns either, so its type is asked for. */
    private static Block evaluate(Evaluator evaluator, String expression, Block values, int rows) {
        return rows > 0
                ? evaluator.evaluate(List.of(expression), values, rows)
                : Block.empty(List.of(new Column(
                        "empty",
                        DataType.parse(evaluator
                                .types(List.of(expression), values.columns())
                                .get(0)))));
    }

    private static boolean isText(Tokens argument) {
        return argument.size() == 1 && argument.get(0).kind() == Token.Kind.STRING;
    }
}
