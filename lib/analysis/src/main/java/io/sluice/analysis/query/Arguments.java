package io.sluice.analysis.query;

import io.sluice.analysis.AnalysisException;
import io.sluice.analysis.Choices;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The arguments in effect, each with at least one value. A getter throws {@link AnalysisException} on a wrong one. */
public record Arguments(Map<String, List<String>> values) {
    private static final BigDecimal FOREVER = BigDecimal.valueOf(Long.MAX_VALUE / 2);

    /** Fills in the defaults. A blank argument counts as left out. */
    public static Arguments of(List<Argument> declared, Map<String, List<String>> given) {
        List<String> names = declared.stream().map(Argument::name).toList();
        given.keySet().stream().filter(name -> !names.contains(name)).findAny().ifPresent(name -> {
            throw new AnalysisException("there is no argument " + name + "; there are " + String.join(", ", names));
        });
        Map<String, List<String>> values = new LinkedHashMap<>();
        for (Argument argument : declared) {
            List<String> own = given.getOrDefault(argument.name(), List.of());
            if (!own.stream().allMatch(String::isBlank)) {
                values.put(argument.name(), own);
            } else if (argument.required()) {
                throw new AnalysisException("the argument " + argument.name() + " is missing or empty");
            } else if (!argument.otherwise().isEmpty()) {
                values.put(argument.name(), List.of(argument.otherwise()));
            }
        }
        return new Arguments(values);
    }

    public boolean has(String name) {
        return values.containsKey(name);
    }

    public List<String> list(String name) {
        return values.getOrDefault(name, List.of());
    }

    /** Empty if it is not in effect. */
    public String text(String name) {
        return String.join(",", list(name));
    }

    int integer(String name, int least, int most) {
        return integer(name, text(name), least, most);
    }

    public List<Integer> integers(String name, int least, int most) {
        return items(name).map(item -> integer(name, item, least, most)).toList();
    }

    boolean flag(String name) {
        return switch (text(name).strip().toLowerCase(Locale.ROOT)) {
            case "1", "true" -> true;
            case "0", "false" -> false;
            default -> throw new AnalysisException(name + " must be true or false, not '" + text(name) + "'");
        };
    }

    <T extends Enum<T>> T choice(String name, Class<T> type) {
        return Choices.parse(name, text(name), type);
    }

    /** Seconds, as ticks of 10^-scale seconds. */
    long ticks(String name, int scale) {
        return ticks(name, text(name), scale);
    }

    List<Long> tickList(String name, int scale) {
        return items(name).map(item -> ticks(name, item, scale)).toList();
    }

    /** The elements of an array that arrived as text, or of a text with commas. */
    Stream<String> items(String name) {
        return Arrays.stream(text(name).replaceAll("[\\[\\]']", "").split(",", -1))
                .map(String::strip)
                .filter(item -> !item.isEmpty());
    }

    private static int integer(String name, String text, int least, int most) {
        int value = text.strip().matches("\\d{1,9}") ? Integer.parseInt(text.strip()) : -1;
        if (value < least || value > most) {
            throw new AnalysisException(
                    name + " must be a whole number from " + least + " to " + most + ", not '" + text + "'");
        }
        return value;
    }

    private static long ticks(String name, String text, int scale) {
        if (!text.strip().matches("\\d{1,20}(\\.\\d{0,20})?(e-?\\d)?")) {
            throw new AnalysisException(name + " must be a number of seconds from 0 up, not '" + text + "'");
        }
        return new BigDecimal(text.strip()).movePointRight(scale).min(FOREVER).longValue();
    }
}
