package io.sluice.sandbox;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A background process that later commands find again through {@code <name>.pid}. It logs to {@code <name>.log}. */
public final class Daemon {
    private static final Duration START_LIMIT = Duration.ofSeconds(90);

    private final Path pidFile;
    private final Path log;
    private final long ownerPid;

    Daemon(Path directory, String name, long ownerPid) {
        this.pidFile = directory.resolve(name + ".pid");
        this.log = directory.resolve(name + ".log");
        this.ownerPid = ownerPid;
    }

    /** The running process. Ids are reused, so the process must also carry this daemon's mark. */
    public Optional<ProcessHandle> process() {
        try {
            return ProcessHandle.of(Long.parseLong(Files.readString(pidFile).strip()))
                    .filter(process -> process.info().commandLine().orElse("").contains(mark()));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException | NumberFormatException e) {
            throw new SandboxException("cannot read " + pidFile, e);
        }
    }

    /** Ends the process as {@code kill -9} does, which the engine and both services are built to survive. */
    public void kill() {
        process().ifPresent(process -> {
            process.destroyForcibly();
            // The ports and file locks are held until the last thread is gone; a zombie has neither.

            while (process().isPresent() || (process.isAlive() && !isZombie(process))) {
                pause();
            }
        });
    }

    void launch(Program program, String classPath) {
        for (int port : program.ports()) {
            if (!isFree(port)) {
                throw new SandboxException(
                        "port " + port + " is taken; stop what uses it, or pass another --base-port");
            }
        }
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add(mark());
        command.add("--enable-native-access=ALL-UNNAMED");
        command.addAll(program.jvmOptions());
        command.addAll(List.of(DaemonMain.class.getName(), Long.toString(ownerPid), program.mainClass()));
        command.addAll(program.arguments());
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        builder.environment().put("CLASSPATH", classPath);
        builder.environment().putAll(program.environment());
        try {
            Process process = builder.start();
            Files.writeString(pidFile, process.pid() + "\n");
            // The command line shows only once the new program has been loaded.
            while (process.isAlive() && process().isEmpty()) {
                pause();
            }
        } catch (IOException e) {
            throw new SandboxException("cannot start " + program.mainClass(), e);
        }
    }

    void awaitServing(Program program) {
        Instant deadline = Instant.now().plus(START_LIMIT);
        while (!program.ports().stream().allMatch(Daemon::accepts)) {
            if (process().isEmpty() || Instant.now().isAfter(deadline)) {
                throw new SandboxException("a process of the sandbox did not start; see " + log);
            }
            pause();
        }
    }

    static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean accepts(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean isZombie(ProcessHandle process) {
        try {
            String status = Files.readString(Path.of("/proc", Long.toString(process.pid()), "status"));
            return status.contains("State:\tZ") && status.contains("Threads:\t1\n");
        } catch (IOException gone) {
            return false;
        }
    }

    private String mark() {
        return "-Dsluice.daemon=" + Integer.toHexString(pidFile.toString().hashCode());
    }

    private static void pause() {
        try {
            Thread.sleep(20);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SandboxException("interrupted", e);
        }
    }
}
