package io.sluice.analysis;

import java.util.List;
import java.util.Map;

/**
 * One argument of a view. The same list declares the view's parameters and checks a call.
 *
 * @param list whether it is an array of strings; any other argument travels as text, so that the engine cannot wrap
 *     or round it
 */
public record Argument(String name, boolean list, Use use) {
    public enum Use {
        REQUIRED,
        OPTIONAL,
        /** Declared only to be refused: the engine ignores an argument that a view does not declare. */
        NOT_YET
    }

    /** @param given each argument's values: none if it was left out, and one unless it is a list */
    static void check(List<Argument> arguments, Map<String, List<String>> given) {
        for (Argument argument : arguments) {
            boolean present = !given.getOrDefault(argument.name(), List.of()).isEmpty();
            if (!present && argument.use() == Use.REQUIRED) {
                throw new IllegalArgumentException("the argument " + argument.name() + " is missing or empty");
            }
            if (present && argument.use() == Use.NOT_YET) {
                throw new IllegalArgumentException("the argument " + argument.name() + " is not supported yet");
            }
        }
    }
}
