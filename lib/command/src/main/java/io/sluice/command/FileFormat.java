package io.sluice.command;

import io.sluice.core.SluiceException;
import java.util.Arrays;
import java.util.regex.Pattern;

public enum FileFormat {
    PARQUET("parquet|parq|pq"),
    ORC("orc"),
    CSV("csv|tsv|txt"),
    JSON("jsonl|ndjson|json");

    @SuppressWarnings("ImmutableEnumChecker")
    private final Pattern names;

    FileFormat(String extensions) {
        names = Pattern.compile(".*\\.(" + extensions + ")(\\.(gz|bz2))?", Pattern.CASE_INSENSITIVE);
    }

    public boolean isText() {
        return this == CSV || this == JSON;
    }

    public static FileFormat ofName(String file) {
        return Arrays.stream(values())
                .filter(format -> format.names.matcher(file).matches())
                .findFirst()
                .orElseThrow(() -> new SluiceException(
                        "the name of " + file + " does not tell its format; pass --format parquet, orc, csv or json"));
    }
}
