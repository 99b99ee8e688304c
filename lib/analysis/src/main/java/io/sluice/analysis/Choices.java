package io.sluice.analysis;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Locale;

/** Enums as users write them. */
public final class Choices {
    private Choices() {}

    public static String label(Enum<?> choice) {
        return choice.name().toLowerCase(Locale.ROOT);
    }

    public static String labels(Class<? extends Enum<?>> type) {
        return Arrays.stream(type.getEnumConstants()).map(Choices::label).collect(joining(", "));
    }

    public static <T extends Enum<T>> T parse(String argument, String text, Class<T> type) {
        return Arrays.stream(type.getEnumConstants())
                .filter(choice -> choice.name().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() ->
                        new AnalysisException(argument + " must be one of " + labels(type) + ", not '" + text + "'"));
    }
}
