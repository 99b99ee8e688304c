package io.sluice.bridge.udf;

import static java.util.stream.Collectors.joining;

import io.sluice.analysis.scan.Funnel;
import io.sluice.core.Shell;
import io.sluice.core.bytes.ByteSource;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Writes the functions' definitions, their launcher and their jars. A running server notices them within seconds. */
public final class UdfInstaller {
    private static final String SCRIPT = "sluice-udf";

    private static final String JARS = "sluice-udf-jars";
    private static final String DEFINITIONS = "sluice_function.xml";

    private UdfInstaller() {}

    /** Returns the two files that the server reads. */
    public static List<Path> install(Path configDirectory, Path scriptsDirectory) throws IOException {
        Path jars = Files.createDirectories(scriptsDirectory.toAbsolutePath().resolve(JARS));
        List<String> classPath = new ArrayList<>();
        for (Class<?> member : List.of(UdfMain.class, Funnel.class, ByteSource.class)) {
            Path source = Path.of(URI.create(
                    member.getProtectionDomain().getCodeSource().getLocation().toString()));
            classPath.add((Files.isDirectory(source)
                            ? source
                            : Files.copy(
                                    source, jars.resolve(source.getFileName()), StandardCopyOption.REPLACE_EXISTING))
                    .toString());
        }
        Path script = Files.writeString(jars.resolveSibling(SCRIPT), """
                #!/bin/sh
                unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS # Java would mention them, which the server takes for an error
                exec %s -XX:+UseSerialGC -Xms16m -Xmx2g -Xlog:disable -XX:-UsePerfData -cp %s %s "$1"
                """.formatted(
                        Shell.quote(Path.of(System.getProperty("java.home"), "bin", "java")
                                .toString()),
                        Shell.quote(String.join(":", classPath)),
                        UdfMain.class.getName()));
        Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwxr-xr-x"));
        String functions = Arrays.stream(Udf.values())
                .map(UdfInstaller::definition)
                .collect(joining("", "<functions>\n", "</functions>\n"));
        return List.of(Files.writeString(configDirectory.resolve(DEFINITIONS), functions), script);
    }

    /** What {@link #install} writes, each directory after its files. */
    public static List<Path> installed(Path configDirectory, Path scriptsDirectory) {
        Path jars = scriptsDirectory.resolve(JARS);
        return Stream.of(
                        Stream.of(configDirectory.resolve(DEFINITIONS), scriptsDirectory.resolve(SCRIPT)),
                        Stream.ofNullable(jars.toFile().listFiles())
                                .flatMap(Stream::of)
                                .map(File::toPath),
                        Stream.of(jars))
                .flatMap(paths -> paths)
                .toList();
    }

    private static String definition(Udf udf) {
        return """
                  <function>
                    <type>executable_pool</type>
                    <name>%s</name>
                    <return_type>%s</return_type>
                    %s
                    <format>RowBinary</format>
                    <command>%s %s</command>
                    <send_chunk_header>1</send_chunk_header>
                    <stderr_reaction>throw</stderr_reaction>
                    <deterministic>1</deterministic>
                    <pool_size>16</pool_size>
                    <max_command_execution_time>600</max_command_execution_time>
                    <command_read_timeout>600000</command_read_timeout>
                    <command_write_timeout>600000</command_write_timeout>
                  </function>
                """.formatted(
                        udf.function,
                        udf.result,
                        udf.parameters.stream()
                                .map(type -> "<argument><type>" + type + "</type></argument>")
                                .collect(joining()),
                        SCRIPT,
                        udf.name());
    }
}
