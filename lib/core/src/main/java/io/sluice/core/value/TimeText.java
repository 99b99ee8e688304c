package io.sluice.core.value;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A date, perhaps with a time of day and an offset, as people and programs write them. The year has four digits. With
 * the year last, dots mean day first; other separators are read only where day and month cannot be confused.
 */
record TimeText(LocalDateTime local, @Nullable ZoneOffset offset) {
    private static final Pattern FORM = Pattern.compile(
            "(\\d{1,4}|[a-z]{3,9})([-/. ]) ?(\\d{1,2}|[a-z]{3,9}),?[-/. ](\\d{1,4})"
                    + "(?:(?:T|,? +)(\\d{1,2}):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)? ?([ap]m)?"
                    + " ?(Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?)?)?",
            Pattern.CASE_INSENSITIVE);

    private static final String PLAIN = "0000-00-00 00:00:00.000000000";

    /** Whether it is a date, or a date and a time, as programs write them. Those need no pattern. */
    private static boolean isPlain(String text) {
        int length = text.length();
        boolean plain = length == 10 || length == 19 || (length > 20 && length <= PLAIN.length());
        for (int i = 0; plain && i < length; i++) {
            char own = text.charAt(i);
            plain = PLAIN.charAt(i) == '0'
                    ? own >= '0' && own <= '9'
                    : own == PLAIN.charAt(i) || (i == 10 && own == 'T');
        }
        return plain;
    }

    static TimeText parse(String text) {
        try {
            return isPlain(text) ? new TimeText(plain(text), null) : match(text);
        } catch (DateTimeException | NumberFormatException e) {
            throw unreadable(text);
        }
    }

    private static LocalDateTime plain(String text) {
        return LocalDateTime.of(
                digits(text, 0, 4),
                digits(text, 5, 7),
                digits(text, 8, 10),
                digits(text, 11, 13),
                digits(text, 14, 16),
                digits(text, 17, 19),
                digits(text, 20, PLAIN.length()));
    }

    /** Those past the end are zeros. */
    private static int digits(String text, int from, int to) {
        int value = 0;
        for (int i = from; i < to; i++) {
            value = 10 * value + (i < text.length() ? text.charAt(i) - '0' : 0);
        }
        return value;
    }

    private static TimeText match(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw unreadable(text);
        }
        String zone = parts.group(10);
        return new TimeText(
                date(parts, text).atTime(time(parts, text)),
                zone == null ? null : Character.isLetter(zone.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(zone));
    }

    private static LocalDate date(Matcher parts, String text) {
        String first = parts.group(1);
        String second = parts.group(3);
        String third = parts.group(4);
        if (first.length() == 4 && !isWord(first)) {
            return LocalDate.of(Integer.parseInt(first), month(second), Integer.parseInt(third));
        }
        if (third.length() != 4) {
            throw unreadable(text);
        }
        boolean dayFirst = isWord(second) || (!isWord(first) && (parts.group(2).equals(".") || month(first) > 12));
        if (!dayFirst && !isWord(first) && month(second) <= 12 && month(first) != month(second)) {
            throw new ValueException(text, "is ambiguous: day and month could be swapped; write dates as 2026-03-01");
        }
        return LocalDate.of(
                Integer.parseInt(third), month(dayFirst ? second : first), Integer.parseInt(dayFirst ? first : second));
    }

    private static LocalTime time(Matcher parts, String text) {
        if (parts.group(5) == null) {
            return LocalTime.MIDNIGHT;
        }
        int hour = Integer.parseInt(parts.group(5));
        String half = parts.group(9);
        if (half != null) {
            if (hour > 12) {
                throw unreadable(text);
            }
            hour = hour % 12 + (half.equalsIgnoreCase("pm") ? 12 : 0);
        }
        int second = parts.group(7) == null ? 0 : Integer.parseInt(parts.group(7));
        return LocalTime.of(hour, Integer.parseInt(parts.group(6)), second, nanos(parts.group(8)));
    }

    /** The nanoseconds in the digits after a decimal point. */
    static int nanos(@Nullable String fraction) {
        return fraction == null ? 0 : digits(fraction, 0, 9);
    }

    private static int month(String text) {
        for (Month month : isWord(text) ? Month.values() : new Month[0]) {
            if (month.name().startsWith(text.toUpperCase(Locale.ROOT))) {
                return month.getValue();
            }
        }
        return Integer.parseInt(text);
    }

    private static boolean isWord(String text) {
        return Character.isLetter(text.charAt(0));
    }

    private static ValueException unreadable(String text) {
        return new ValueException(text, "is not a date or time such as 2026-03-01 12:30:00");
    }
}
