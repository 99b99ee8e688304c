package io.sluice.cli;

import static java.util.stream.Collectors.joining;

import io.sluice.audience.Catalog;
import io.sluice.audience.Space;
import io.sluice.bridge.doris.DorisFunction;
import io.sluice.cli.doris.TagCopy;
import io.sluice.command.ConnectionOptions;
import io.sluice.core.Shell;
import io.sluice.core.client.Credentials;
import io.sluice.core.sql.TableName;
import io.sluice.doris.Doris;
import io.sluice.doris.DorisSql;
import io.sluice.doris.Frontend;
import io.sluice.doris.model.ExperimentModel;
import io.sluice.doris.model.Field;
import io.sluice.doris.model.TagTables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "doris",
        description =
                "Manage routine loads, models, functions and tags in Doris. To load files, give `sluice load` a doris:// URL.",
        footer = "%nExample: sluice doris routine-load status --url doris://fe:8030 --database db",
        subcommands = {RoutineLoadCommand.class, DorisCommand.Model.class})
final class DorisCommand {
    static final Duration SILENCE = Duration.ofMinutes(5);
    private static final String PASSWORD = "SLUICE_DORIS_PASSWORD";

    /** Statements that are printed, and run if that is asked for. */
    static final class Script {
        @Mixin
        ConnectionOptions connection;

        @Option(names = "--apply", description = "Run the statements too.")
        boolean applies;

        void emit(List<String> statements) {
            if (applies) {
                try (Frontend frontend = new Frontend(connection.doris(), SILENCE)) {
                    statements.forEach(frontend::execute);
                }
            }
            statements.forEach(statement -> System.out.println(statement + ";\n"));
        }
    }

    @Command(
            name = "model",
            description =
                    "Print a table, rollups and a view for watching experiments, and how to load them. A COLUMN is NAME or NAME:TYPE.",
            footer =
                    "%nExample: sluice doris model --table db.trials --filter platform --dimension city --sum clicks --rate ctr=clicks/pv")
    static final class Model implements Runnable {
        private static final String TEXT = "VARCHAR(128)";

        @Mixin
        private Script script;

        @Option(names = "--table", required = true, paramLabel = "DB.TABLE")
        private String table;

        @Option(names = "--experiment", paramLabel = "COLUMN", description = "Default: experiment_id:bigint.")
        private String experiment = "experiment_id";

        @Option(
                names = "--group",
                paramLabel = "COLUMN",
                description = "The experiment's arm. Default: variant:varchar(128).")
        private String group = "variant";

        @Option(names = "--time", paramLabel = "NAME", description = "Default: ts.")
        private String time = "ts";

        @Option(names = "--grain", paramLabel = "UNIT", description = "minute, hour or day. Default: hour.")
        private ExperimentModel.Grain grain = ExperimentModel.Grain.HOUR;

        @Option(
                names = "--filter",
                paramLabel = "COLUMN",
                description = "A dimension that most queries filter on. Default type: varchar(128).")
        private List<String> filters = new ArrayList<>();

        @Option(names = "--dimension", paramLabel = "COLUMN", description = "Any other dimension.")
        private List<String> dimensions = new ArrayList<>();

        @Option(names = "--sum", paramLabel = "COLUMN", description = "A measure. Default type: bigint.")
        private List<String> sums = new ArrayList<>();

        @Option(names = "--user-column", paramLabel = "NAME", description = "What uv counts. Default: user_id.")
        private String user = "user_id";

        @Option(
                names = "--uv",
                paramLabel = "KIND",
                description = "hll (the default), or bitmap: exact, for integer ids.")
        private ExperimentModel.Distinct distinct = ExperimentModel.Distinct.HLL;

        @Option(names = "--rate", paramLabel = "NAME=A/B", description = "Of two measures, pv or uv.")
        private Map<String, String> rates = new LinkedHashMap<>();

        @Option(names = "--buckets", paramLabel = "N", description = "In each day. Default: 16.")
        private int buckets = 16;

        @Option(names = "--replicas", paramLabel = "N", description = "Default: Doris's.")
        private int replicas;

        @Override
        public void run() {
            ExperimentModel model = new ExperimentModel(
                    TableName.parse(table),
                    Field.parse(experiment, "BIGINT"),
                    Field.parse(group, TEXT),
                    time,
                    grain,
                    fields(filters, TEXT),
                    fields(dimensions, TEXT),
                    fields(sums, "BIGINT"),
                    user,
                    distinct,
                    rates,
                    buckets,
                    replicas);
            script.emit(model.statements());
            System.out.println("-- Give these to `sluice load`, or with --keys to `sluice doris routine-load create`:");
            // For a POSIX shell, and with line breaks kept inside the comment.
            System.out.println(model.derived().entrySet().stream()
                    .map(entry -> "--derive " + Shell.quote(entry.getKey() + "=" + entry.getValue()))
                    .collect(joining(" ", "-- ", ""))
                    .replaceAll("\\R", "\n-- "));
        }

        private static List<Field> fields(List<String> texts, String usualType) {
            return texts.stream().map(text -> Field.parse(text, usualType)).toList();
        }
    }

    @Command(
            name = "functions",
            description = "Print the statements that add the funnel, retention and path functions.",
            footer = "%nExample: sluice doris functions --jar https://files.example/sluice-doris-udf.jar")
    void functions(
            @Mixin Script script,
            @Option(
                            names = "--jar",
                            required = true,
                            paramLabel = "URL",
                            description = "Where every frontend and backend finds sluice-doris-udf.jar.")
                    String jar) {
        script.emit(Stream.of(DorisFunction.values())
                .flatMap(function -> function.statements(DorisSql.literal(jar)).stream())
                .toList());
    }

    @Command(
            name = "tags",
            description =
                    "Copy tags and audiences from ClickHouse, as BITMAP. The password for Doris is $" + PASSWORD + ".",
            footer = "%nExample: sluice doris tags --to doris://fe:8030 --table db.tags os buyers")
    void tags(
            @Mixin AudienceCommand.Target source,
            @Option(names = "--to", required = true, paramLabel = "URL", description = "Such as doris://host:8030.")
                    String url,
            @Option(
                            names = "--to-user",
                            paramLabel = "NAME",
                            defaultValue = Doris.DEFAULT_USER,
                            description = "Default: root.")
                    String user,
            @Option(
                            names = "--table",
                            required = true,
                            paramLabel = "DB.TABLE",
                            description = "It and TABLE_ids are made if they are missing.")
                    String table,
            @Option(names = "--replicas", paramLabel = "N", defaultValue = "0", description = "Default: Doris's.")
                    int replicas,
            @Parameters(paramLabel = "NAME", description = "Default: all.") @Nullable List<String> names) {
        Doris doris = new Doris(url, new Credentials(user, System.getenv().getOrDefault(PASSWORD, "")));
        Space space = source.space();
        Map<String, Catalog.Entry> current = new Catalog(space).current();
        List<Catalog.Entry> entries = names == null
                ? List.copyOf(current.values())
                : names.stream()
                        .distinct()
                        .map(name -> current.containsKey(name)
                                ? current.get(name)
                                : Catalog.require(current, Catalog.Kind.TAG, name))
                        .toList();
        TagTables tables = new TagTables(TableName.parse(table));
        long ids = new TagCopy(space, doris, tables, source.access.access(doris), source.access.workDatabase)
                .run(entries, replicas);
        System.out.printf(
                Locale.ROOT,
                "Copied %s to %s, and %,d ids to %s%n",
                entries.stream().map(Catalog.Entry::name).toList(),
                tables.bitmaps(),
                ids,
                tables.ids());
    }
}
