package io.sluice.command;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.plan.ColumnNames;
import io.sluice.core.plan.LoadSettings;
import io.sluice.core.protocol.Mode;
import io.sluice.core.protocol.Names;
import io.sluice.core.protocol.Route;
import io.sluice.core.sql.TableName;
import io.sluice.core.sql.Tokens;
import io.sluice.doris.Doris;
import io.sluice.doris.load.DorisSettings;
import io.sluice.doris.rows.Encoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The settings of a load. The command takes them as options, and the Spark sink under the same names. */
public final class LoadFlags {
    /** Spelt as the user writes them. */
    enum WriteMode {
        APPEND,
        OVERWRITE_PARTITIONS;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    enum ViewRows {
        KEEP,
        REPLACE
    }

    @Option(
            names = "--table",
            required = true,
            paramLabel = "DB.TABLE",
            description = "A Distributed table, a MergeTree table on one node, or a Doris table.")
    public String table;

    @Option(
            names = "--mode",
            paramLabel = "MODE",
            description = "append (the default), or overwrite-partitions: replace those that the input has rows for.")
    private WriteMode mode = WriteMode.APPEND;

    @Option(
            names = "--view-rows",
            paramLabel = "WHAT",
            description =
                    "In an overwrite, keep the old rows of materialized views, or replace the same partitions there.")
    private @Nullable ViewRows viewRows;

    @Option(
            names = "--load-id",
            paramLabel = "ID",
            description = "A name for this load. Running it again adds nothing, and finishes it if it was cut off.")
    private @Nullable String loadId;

    @Option(
            names = "--route",
            paramLabel = "ROUTE",
            description = "parts or insert. Default: parts where that is possible.")
    private @Nullable Route route;

    @Option(
            names = "--rename",
            paramLabel = "FROM=TO",
            description = "Load the input's column FROM into the table's column TO.")
    private Map<String, String> renamed = new HashMap<>();

    @Option(names = "--skip", split = ",", paramLabel = "COLUMN", description = "Leave out a column of the input.")
    private List<String> skipped = new ArrayList<>();

    @Option(names = "--skip-unknown", description = "Leave out every column that the table lacks.")
    private boolean skipsUnknown;

    @Option(
            names = "--max-rate",
            paramLabel = "BYTES",
            converter = Units.Size.class,
            description = "The most to upload each second, such as 50MB.")
    private long maxRate;

    @Option(
            names = "--stage-dir",
            paramLabel = "URI",
            description = "A Hadoop directory through which the driver serves executors that cannot reach the nodes.")
    public @Nullable String stageDirectory;

    @Option(
            names = "--derive",
            paramLabel = "COLUMN=SQL",
            description = "For Doris: compute a column, such as uv=hll_hash(user_id).")
    private Map<String, String> derived = new LinkedHashMap<>();

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            description = "For Doris: arrow or json. Default: arrow where that is possible.")
    private Encoder.@Nullable Encoding encoding;

    @Option(
            names = "--forgotten",
            paramLabel = "STATE",
            description = "For Doris, if a rerun asks: committed or aborted.")
    private DorisSettings.Forgotten forgotten = DorisSettings.Forgotten.STOP;

    @Mixin
    private AccessOptions access;

    /** Reads options by name. One that is not known is an error, since it may be a misspelt one that matters. */
    public static LoadFlags parse(Map<String, String> options) {
        LoadFlags flags = new LoadFlags();
        CommandLine line =
                new CommandLine(flags).setCaseInsensitiveEnumValuesAllowed(true).setExpandAtFiles(false);
        List<String> known = line.getCommandSpec().options().stream()
                .map(option -> option.longestName().substring(2))
                .toList();
        options.keySet().stream()
                .filter(name -> !known.contains(name))
                .findFirst()
                .ifPresent(name -> {
                    throw new SluiceException("the sluice format has no option " + name
                            + "; it has url, user, password, " + String.join(", ", known));
                });
        try {
            line.parseArgs(options.entrySet().stream()
                    .flatMap(option -> values(option.getKey(), option.getValue())
                            .map(value -> "--" + option.getKey() + "=" + value))
                    .toArray(String[]::new));
        } catch (ParameterException e) {
            throw new SluiceException(String.valueOf(e.getMessage()).replace("--", ""), e);
        }
        return flags;
    }

    /** Spark takes an option once, so several expressions come in one, with commas between. */
    private static Stream<String> values(String option, String value) {
        return option.equals("derive") ? Tokens.of(value).split(",").stream().map(Tokens::toString) : Stream.of(value);
    }

    /** Empty for a load without a name. */
    public String loadId() {
        return loadId == null ? "" : Names.loadId(loadId);
    }

    public boolean overwrites() {
        return mode != WriteMode.APPEND;
    }

    public DorisSettings settings(Doris doris) {
        if (viewRows != null || route != null || stageDirectory != null) {
            throw new SluiceException("view-rows, route and stage-dir are options for ClickHouse");
        }
        return new DorisSettings(
                doris,
                TableName.parse(table),
                loadId(),
                overwrites(),
                access.access(doris),
                access.workDatabase,
                new ColumnNames(renamed, skipped, skipsUnknown),
                derived,
                Optional.ofNullable(encoding),
                forgotten,
                maxRate);
    }

    public LoadSettings settings(ClickHouse entry) {
        if (!derived.isEmpty() || encoding != null || forgotten != DorisSettings.Forgotten.STOP) {
            throw new SluiceException("derive, encoding and forgotten are options for Doris");
        }
        Mode resolved = mode == WriteMode.APPEND
                ? Mode.APPEND
                : viewRows == null
                        ? Mode.OVERWRITE
                        : viewRows == ViewRows.KEEP
                                ? Mode.OVERWRITE_KEEPING_VIEW_ROWS
                                : Mode.OVERWRITE_REPLACING_VIEW_ROWS;
        return new LoadSettings(
                entry,
                TableName.parse(table),
                loadId(),
                resolved,
                Optional.ofNullable(route),
                access.access(entry),
                access.workDatabase,
                new ColumnNames(renamed, skipped, skipsUnknown),
                maxRate);
    }
}
