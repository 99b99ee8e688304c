package io.sluice.command;

import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

public final class Units {
    private static final Pattern SIZE =
            Pattern.compile("(\\d{1,9}(?:\\.\\d+)?) ?(?:([kmgt])(i)?)?b?", Pattern.CASE_INSENSITIVE);
    private static final Pattern TIME = Pattern.compile("\\d{1,6}[smh]");

    /** Such as 500kB, 1.5GB or 64MiB. */
    public static final class Size implements CommandLine.ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            Matcher size = SIZE.matcher(text);
            if (!size.matches()) {
                throw new CommandLine.TypeConversionException("'" + text + "' is not a size such as 50MB");
            }
            int power = size.group(2) == null ? 0 : "kmgt".indexOf(size.group(2).toLowerCase(Locale.ROOT)) + 1;
            return (long) (Double.parseDouble(size.group(1)) * Math.pow(size.group(3) == null ? 1000 : 1024, power));
        }
    }

    public static final class Time implements CommandLine.ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            if (!TIME.matcher(text).matches()) {
                throw new CommandLine.TypeConversionException("'" + text + "' is not a time such as 30s, 10m or 2h");
            }
            return Duration.parse("PT" + text);
        }
    }

    private Units() {}

    /** Such as 45 s, 12 min or 3.5 h. */
    public static String time(Duration time) {
        long seconds = time.toSeconds();
        return seconds < 120
                ? seconds + " s"
                : seconds < 7200 ? seconds / 60 + " min" : String.format(Locale.ROOT, "%.1f h", seconds / 3600.0);
    }

    public static String bar(long part, long whole, int width) {
        int filled = (int) Math.round(width * Math.min(1, part / (double) Math.max(1, whole)));
        return "#".repeat(filled) + "-".repeat(width - filled);
    }

    public static String bytes(long bytes) {
        int power = bytes < 1000 ? 0 : (int) Math.log10((double) bytes) / 3;
        return power == 0
                ? bytes + " B"
                : String.format(Locale.ROOT, "%.1f %sB", bytes / Math.pow(1000, power), "kMGTPE".charAt(power - 1));
    }
}
