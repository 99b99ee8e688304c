package io.sluice.cli;

import io.sluice.cli.workload.EngineRace;
import io.sluice.cli.workload.GeneratedEvents;
import io.sluice.command.Commands;
import io.sluice.command.Units;
import io.sluice.core.SluiceException;
import io.sluice.offload.gpu.Device;
import io.sluice.offload.gpu.Dispatcher;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "gpu",
        description =
                "Time the GPU beside the CPU engine on generated events, and check that they agree. Needs no ClickHouse.",
        footer = "%nExample: sluice bench gpu --rows 100000000")
public final class GpuBenchCommand implements Runnable {
    private static final int BYTES_PER_ROW = 12;

    @Mixin
    private ReportOptions report;

    @Option(names = "--rows", paramLabel = "N", description = "Default: a billion.")
    private long rows = 1_000_000_000;

    @Option(names = "--bot-rows", paramLabel = "N", description = "Adds one user with so many events. Default: none.")
    private int botRows;

    @Option(names = "--runs", paramLabel = "N", description = "Medians of this many. Default: 15.")
    private int runs = 15;

    @Option(names = "--seed", paramLabel = "N", description = "For the rows. Default: 1.")
    private long seed = 1;

    @Option(
            names = "--gpu-memory",
            paramLabel = "SIZE",
            converter = Units.Size.class,
            description = "What exceeds it streams through. Default: three quarters of what is free.")
    private long budget;

    @Option(
            names = "--queries",
            split = ",",
            paramLabel = "QUERY",
            description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
    private List<EngineRace.Query> queries = List.of(EngineRace.Query.values());

    /** For the bundle, which has none of the other commands' libraries. */
    public static void main(String[] args) {
        System.exit(Commands.run(new CommandLine(new GpuBenchCommand()), failure -> false, args));
    }

    @Override
    public void run() {
        if (rows < 1 || runs < 1) {
            throw new SluiceException("a benchmark needs at least one row and one run");
        }
        if (rows + botRows > Runtime.getRuntime().maxMemory() / BYTES_PER_ROW) {
            throw new SluiceException("so many rows need a heap of " + Units.bytes((rows + botRows) * BYTES_PER_ROW)
                    + "; give fewer with --rows");
        }
        try (Dispatcher gpu = new Dispatcher(Dispatcher.Settings.of(Dispatcher.Choice.GPU, budget))) {
            Device device = gpu.device().orElseThrow();
            report.note(String.format(
                    Locale.ROOT,
                    "%,d events; %s, peak %.0f GB/s; %d CPU cores%n",
                    rows + botRows,
                    device.name(),
                    device.bytesPerSecond() / 1e9,
                    Runtime.getRuntime().availableProcessors()));
            EngineRace race = new EngineRace(gpu, GeneratedEvents.segments(rows, botRows, seed), runs);
            report.print(
                    queries.stream().map(race::run).toList(),
                    List.of(
                            "query",
                            "CPU ms",
                            "GPU ms",
                            "times faster",
                            "billion rows/s",
                            "% of bandwidth",
                            "first run ms"),
                    result -> List.of(
                            result.name(),
                            result.cpuMillis(),
                            String.format(Locale.ROOT, "%.2f", result.gpuMillis()),
                            result.cpuMillis() / result.gpuMillis(),
                            result.rowsPerSecond() / 1e9,
                            100 * result.bandwidthShare(),
                            result.firstMillis()));
            report.note(
                    "\nEvery answer equalled the CPU's. The device holds " + Units.bytes(gpu.residentBytes()) + ".");
        }
    }
}
