package io.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.cli.local.Home;
import io.sluice.cli.local.LocalSpark;
import io.sluice.command.ConnectionOptions;
import io.sluice.core.Io;
import io.sluice.core.fixture.Effort;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** How a command ended, with both of its streams. */
record Exit(int status, String output) {
    /** The output of a command that must have succeeded. */
    String succeeded() {
        assertThat(status).as(output).isZero();
        return output.strip();
    }

    String failed() {
        assertThat(status).as(output).isEqualTo(1);
        return output.strip();
    }

    /** Runs {@code sluice} as its launcher does once it is built. */
    static Exit sluice(Map<String, String> environment, String... arguments) {
        return of(command(environment, arguments));
    }

    static ProcessBuilder command(Map<String, String> environment, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                LocalSpark.JAVA,
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-Dsluice.home=" + Home.built("."),
                "-cp",
                Home.built("ops/cli/target/sluice-cli.jar") + File.pathSeparator + Home.built("ops/cli/target/lib/*"),
                Main.class.getName()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment()
                .keySet()
                .removeAll(List.of(ConnectionOptions.URL, ConnectionOptions.USER, ConnectionOptions.PASSWORD));
        builder.environment().putAll(environment);
        if (!Effort.FULL) {
            // An archive of Spark's classes would take longer to make than these few loads gain by it.
            builder.environment()
                    .merge(
                            "SLUICE_SPARK_OPTS",
                            "-Xshare:auto -XX:TieredStopAtLevel=1",
                            (own, more) -> own + " " + more);
        }
        return builder.redirectErrorStream(true);
    }

    static Exit of(ProcessBuilder builder) {
        return of(Io.call(builder.redirectErrorStream(true)::start));
    }

    static Exit of(Process process) {
        try {
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Exit(process.onExit().join().exitValue(), output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
