package io.sluice.command;

import java.util.Locale;

public final class Units {
    private Units() {}

    public static String bytes(long bytes) {
        int power = bytes < 1000 ? 0 : (int) Math.log10((double) bytes) / 3;
        return power == 0
                ? bytes + " B"
                : String.format(Locale.ROOT, "%.1f %sB", bytes / Math.pow(1000, power), "kMGTPE".charAt(power - 1));
    }
}
