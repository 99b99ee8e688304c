package io.sluice.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A cluster of single-replica shards in one directory. Each node is a process that listens on loopback only. */
public final class Sandbox implements AutoCloseable {
    public static final String CLUSTER = "sandbox";
    /** May do everything. */
    public static final String USER = "sluice";
    /** A read-only account such as BI tools have, with the same password as {@link #USER}. */
    public static final String READER = "analyst";
    /** Has no grants; the sidecar evaluates conditions as this user. */
    public static final String EVALUATOR = "sluice_evaluator";

    public static final String ENGINE = "clickhouse";

    private static final int DEFAULT_SHARDS = 3;
    private static final int DEFAULT_BASE_PORT = 18123;

    /** The engine serves for as long as its last statement runs. */
    private static final String SERVE = "SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP;"
            + " SELECT sleepEachRow(1) FROM numbers(1000000000000) SETTINGS max_block_size = 1 FORMAT Null";

    private final Path directory;
    private final SandboxSettings settings;
    private final boolean temporary;

    private Sandbox(Path directory, SandboxSettings settings, boolean temporary) {
        this.directory = directory;
        this.settings = settings;
        this.temporary = temporary;
    }

    public static Optional<Sandbox> find(Path directory) {
        return SandboxSettings.read(directory).map(settings -> new Sandbox(realPath(directory), settings, false));
    }

    /** Opens or creates a sandbox. What is left out stays as it was; a stopped sandbox can gain shards or move ports. */
    public static Sandbox prepare(Path directory, @Nullable Integer shards, @Nullable Integer basePort) {
        Optional<Sandbox> existing = find(directory);
        SandboxSettings old = existing.map(sandbox -> sandbox.settings)
                .orElseGet(() -> SandboxSettings.generate(DEFAULT_SHARDS, DEFAULT_BASE_PORT));
        SandboxSettings wanted =
                old.resized(shards == null ? old.shards() : shards, basePort == null ? old.basePort() : basePort);
        if (existing.isPresent() && !wanted.equals(old)) {
            if (existing.get().isRunning()) {
                throw new SandboxException("the sandbox in " + directory + " is running with " + old
                        + "; run `sluice sandbox down` before changing that");
            }
            if (wanted.shards() < old.shards()
                    && Files.exists(existing.get().node(old.shards()).directory())) {
                throw new SandboxException("the sandbox in " + directory + " has data on " + old.shards()
                        + " shards; use another --dir for fewer");
            }
        }
        try {
            wanted.write(Files.createDirectories(directory));
        } catch (IOException e) {
            throw new SandboxException("cannot write to " + directory, e);
        }
        return new Sandbox(realPath(directory), wanted, false);
    }

    /** A sandbox on free ports whose processes end with this one, and whose data {@link #close} deletes. */
    public static Sandbox temporary(int shards) {
        try {
            Path directory = realPath(Files.createTempDirectory("sluice-sandbox"));
            return new Sandbox(directory, SandboxSettings.generate(shards, freeBasePort(shards)), true);
        } catch (IOException e) {
            throw new SandboxException("cannot create a temporary directory", e);
        }
    }

    /** The start of enough free ports, below the range that the kernel gives to outgoing connections. */
    public static int freeBasePort(int shards) {
        return new SecureRandom()
                .ints(1000, 20000, 30000)
                .filter(base ->
                        IntStream.range(base, base + shards * SandboxNode.PORTS).allMatch(Daemon::isFree))
                .findFirst()
                .orElseThrow(() -> new SandboxException("found no free ports"));
    }

    public Path directory() {
        return directory;
    }

    public List<SandboxNode> nodes() {
        return IntStream.rangeClosed(1, settings.shards()).mapToObj(this::node).toList();
    }

    public SandboxNode node(int shard) {
        return new SandboxNode(
                shard, directory.resolve("shard" + shard), settings.basePort() + (shard - 1) * SandboxNode.PORTS);
    }

    public String password() {
        return settings.password();
    }

    public String evaluatorPassword() {
        return settings.evaluatorPassword();
    }

    public String offloadSecret() {
        return settings.offloadSecret();
    }

    public Daemon daemon(SandboxNode node, String name) {
        return new Daemon(
                node.directory(), name, temporary ? ProcessHandle.current().pid() : 0);
    }

    public boolean isRunning() {
        return daemons().stream().anyMatch(daemon -> daemon.process().isPresent());
    }

    /** Starts the engines that are not running, with these extra environment variables, and waits until they serve. */
    public void startEngines(Map<String, String> environment) {
        Path library = EngineLibrary.locate();
        start(node -> Map.of(ENGINE, engine(node, library, environment)));
    }

    /** Starts each node's named programs unless they run already. If one fails, those just started are stopped. */
    public void start(Function<SandboxNode, Map<String, Program>> programs) {
        String classPath = temporary
                ? System.getProperty("java.class.path")
                : ClassPathCopy.in(directory.resolve("lib"), !isRunning());
        Map<Daemon, Program> started = new LinkedHashMap<>();
        try {
            for (SandboxNode node : nodes()) {
                programs.apply(node).forEach((name, program) -> {
                    Daemon daemon = daemon(node, name);
                    if (daemon.process().isEmpty()) {
                        daemon.launch(program, classPath);
                        started.put(daemon, program);
                    }
                });
            }
            started.forEach(Daemon::awaitServing);
        } catch (SandboxException e) {
            started.keySet().forEach(Daemon::kill);
            throw e;
        }
    }

    /** Stops every process. The data stays. */
    public void stop() {
        daemons().forEach(Daemon::kill);
    }

    @Override
    public void close() {
        stop();
        if (temporary) {
            try {
                Directories.delete(directory);
            } catch (IOException e) {
                throw new SandboxException("cannot delete " + directory, e);
            }
        }
    }

    private Program engine(SandboxNode node, Path library, Map<String, String> environment) {
        Path config;
        try {
            config = EngineConfig.write(node, nodes(), settings);
        } catch (IOException e) {
            throw new SandboxException("cannot write to " + node.directory(), e);
        }
        return new Program(
                EngineMain.class.getName(),
                List.of("-Xmx32m", "-Xrs", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"),
                List.of(
                        library.toString(),
                        "--path=" + node.directory().resolve("data"),
                        "--config-file=" + config,
                        "--listen_host=127.0.0.1",
                        "--http_port=" + node.httpPort(),
                        "--tcp_port=" + node.tcpPort(),
                        "--query=" + SERVE),
                environment,
                List.of(node.httpPort(), node.tcpPort()));
    }

    private List<Daemon> daemons() {
        List<Daemon> daemons = new ArrayList<>();
        for (SandboxNode node : nodes()) {
            String[] pidFiles = node.directory().toFile().list((parent, name) -> name.endsWith(".pid"));
            for (String file : pidFiles == null ? new String[0] : pidFiles) {
                daemons.add(daemon(node, file.substring(0, file.lastIndexOf('.'))));
            }
        }
        return daemons;
    }

    private static Path realPath(Path directory) {
        try {
            return directory.toRealPath();
        } catch (IOException e) {
            throw new SandboxException("cannot open " + directory, e);
        }
    }
}
