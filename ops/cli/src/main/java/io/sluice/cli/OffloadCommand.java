package io.sluice.cli;

import io.sluice.cli.local.Services;
import io.sluice.command.ConnectionOptions;
import io.sluice.command.Units;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;
import io.sluice.core.topology.Node;
import io.sluice.offload.Sidecar;
import io.sluice.offload.gpu.Dispatcher;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = Services.OFFLOAD,
        description = "Run the sidecar beside a node. It reads $SLUICE_OFFLOAD_SECRET and $SLUICE_EVALUATOR_PASSWORD.",
        footer = "%nExample: sluice offload --url http://127.0.0.1:8123 --user sluice_reader")
final class OffloadCommand implements Callable<Integer> {
    @Mixin
    private ConnectionOptions connection;

    @Mixin
    private ListenOptions listen;

    @Option(
            names = "--evaluator-user",
            paramLabel = "NAME",
            description = "A user with no grants, who evaluates conditions. Default: sluice_evaluator.")
    private String evaluator = "sluice_evaluator";

    @Option(
            names = "--engine",
            paramLabel = "ENGINE",
            description = "auto, cpu or gpu. Default: auto, which uses a GPU where it is faster.")
    private Dispatcher.Choice engine = Dispatcher.Choice.AUTO;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            converter = Units.Size.class,
            description = "For resident rows; older ones are streamed. Default: two fifths of the heap.")
    private long memory = Sidecar.Settings.defaultMemory();

    @Option(
            names = "--gpu-memory",
            paramLabel = "SIZE",
            converter = Units.Size.class,
            description = "Default: three quarters of what is free on the device.")
    private long gpuMemory;

    @Option(names = "--query-timeout", paramLabel = "TIME", converter = Units.Time.class, description = "Default: 9m.")
    private Duration timeLimit = Sidecar.Settings.DEFAULT_TIME_LIMIT;

    @Override
    public Integer call() throws InterruptedException {
        ClickHouse node = connection.connect(Optional::empty);
        Sidecar sidecar = new Sidecar(
                node,
                new Credentials(evaluator, variable(Services.EVALUATOR_PASSWORD)),
                new Dispatcher(Dispatcher.Settings.of(engine, gpuMemory)),
                new Sidecar.Settings(variable(Services.OFFLOAD_SECRET), memory, timeLimit, listen.allowsCleartext()));
        listen.serve("Sidecar", Node.DEFAULT_OFFLOAD_PORT, node.url(), sidecar);
        return 0;
    }

    private static String variable(String name) {
        return Optional.ofNullable(System.getenv(name))
                .orElseThrow(() -> new SluiceException("the variable " + name + " is not set"));
    }
}
