package io.sluice.cli.workload;

import static java.util.stream.Collectors.joining;

import io.sluice.cli.local.Home;
import io.sluice.cli.local.LocalSpark;
import io.sluice.cli.standin.StandIn;
import io.sluice.cli.standin.Tables;
import io.sluice.command.FileFormat;
import io.sluice.command.LoadSummary;
import io.sluice.command.Timing;
import io.sluice.core.SluiceException;
import io.sluice.core.sql.Sql;
import io.sluice.doris.Doris;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Sends the same Parquet files to a stand-in for Doris in several ways, taking turns. It times the Spark side alone. */
public record DorisRace(Workload events) {
    private static final String PEERS = "io.sluice.peers.PeerMain";
    private static final Map<String, String> TYPES = Map.of(
            "Int(8|16|32)",
            "int",
            "Int64",
            "bigint",
            "Float32",
            "float",
            "Float64",
            "double",
            "String",
            "text",
            "Bool",
            "boolean",
            "DateTime64\\(.*?\\)",
            "datetime(3)");

    /** The official connector's Arrow writer is left out: as published, it fails with a NoSuchMethodError. */
    public enum Way {
        SLUICE("sluice load"),
        SINK("Sluice DataFrame sink"),
        DORIS_CSV("official connector, CSV"),
        DORIS_JSON("official connector, JSON"),
        NOOP("Spark noop sink");

        private final String label;

        Way(String label) {
            this.label = label;
        }
    }

    /** Both times leave out Spark's start-up. */
    public record Result(String way, double wallSeconds, double sparkCpuSeconds) {}

    public List<Result> run(List<Way> ways, int runs) throws IOException, InterruptedException {
        System.err.println("Generating the files");
        Path files = events.sandbox().directory().resolve("doris");
        Tables tables = new Tables();
        tables.define(events.table(), new Tables.Table(writeFiles(files), ""));
        Map<Way, List<Timing>> timings = new LinkedHashMap<>();
        try (StandIn doris = new StandIn(tables, (_, _) -> true)) {
            for (int run = 0; run < runs; run++) {
                for (Way way : ways) {
                    Timing time = load(way, doris.doris(), files);
                    long rows = tables.takeVisibleRows();
                    if (way != Way.NOOP && rows != events.rows()) {
                        throw new SluiceException(way.label + " committed " + rows + " of " + events.rows() + " rows");
                    }
                    System.err.printf(Locale.ROOT, "%s: %.1f s%n", way.label, time.wallSeconds());
                    timings.computeIfAbsent(way, _ -> new ArrayList<>()).add(time);
                }
            }
        }
        return timings.entrySet().stream()
                .map(way -> new Result(
                        way.getKey().label,
                        Medians.of(way.getValue(), Timing::wallSeconds),
                        Medians.of(way.getValue(), Timing::cpuSeconds)))
                .toList();
    }

    /** Doris has no unsigned types, so the files get signed ones. Returns the columns of a table that takes them. */
    private List<List<String>> writeFiles(Path files) throws IOException {
        Path unsigned = files.resolveSibling("unsigned");
        events.write(unsigned, FileFormat.PARQUET);
        Files.createDirectories(files);
        List<List<String>> columns = List.of();
        try (Stream<Path> listed = Files.list(unsigned)) {
            for (Path file : listed.toList()) {
                String source = "file(" + Sql.literal(file.toString()) + ", Parquet)";
                String select = events.entry().query("DESCRIBE " + source).stream()
                        .map(row -> "CAST(%s, %s) AS %1$s"
                                .formatted(
                                        Sql.identifier(row.text(0)),
                                        Sql.literal(row.text(1)
                                                .replaceAll("UInt(32|64)", "Int64")
                                                .replaceAll("UInt\\d+", "Int32"))))
                        .collect(joining(", ", "SELECT ", " FROM " + source));
                var _ = events.entry().read(select, "Parquet", in -> Files.copy(in, files.resolve(file.getFileName())));
                columns = events.entry().query("DESCRIBE (" + select + ")").stream()
                        .map(row -> List.of(row.text(0), dorisType(row.text(1)), "Yes"))
                        .toList();
                Files.delete(file);
            }
        }
        return columns;
    }

    private static String dorisType(String clickHouse) {
        String type = clickHouse;
        for (Map.Entry<String, String> spelling : TYPES.entrySet()) {
            type = type.replaceAll("\\b" + spelling.getKey(), spelling.getValue());
        }
        return type.replaceAll("Nullable\\((\\w+(\\([^)]*\\))?)\\)", "$1")
                .replaceAll("(Map|Array)\\((.*)\\)", "$1<$2>");
    }

    /** On Spark 3.5, the latest that the official connector is published for. */
    private Timing load(Way way, Doris doris, Path files) throws IOException, InterruptedException {
        LocalSpark spark = new LocalSpark(
                        Home.built("ops/spark3/target/jars"),
                        List.of(),
                        LocalSpark.bundled().options())
                .withOption("-Xmx2g");
        String table = events.table().toString();
        return way == Way.SLUICE
                ? spark.ask(
                                doris,
                                LocalSpark.LOAD_MAIN,
                                List.of("load", "--json", "--table", table, files.toString()),
                                LoadSummary.class)
                        .time()
                : spark.withJars(
                                Home.built("ops/bench-spark/target/sluice-bench-spark.jar"),
                                Home.built("ops/bench-spark/target/lib/*"))
                        .ask(
                                doris,
                                PEERS,
                                List.of(
                                        way.name().toLowerCase(Locale.ROOT).replace('_', '-'),
                                        table,
                                        files.toString(),
                                        "parquet"),
                                Timing.class);
    }
}
