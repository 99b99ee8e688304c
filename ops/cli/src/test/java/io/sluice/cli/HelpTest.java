package io.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.cli.setup.NodeSetup;
import io.sluice.core.Io;
import io.sluice.core.topology.Node;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** Every command, however deep. */
class HelpTest {
    @Test
    void eachHasAnExampleThatItsOwnParserTakes() {
        List<CommandLine> commands = all(Main.commands("")).toList();
        assertThat(commands).hasSizeGreaterThan(50).allSatisfy(command -> {
            String footer =
                    String.join(" ", command.getCommandSpec().usageMessage().footer());
            assertThat(footer)
                    .as(command.getCommandSpec().qualifiedName())
                    .containsPattern("Example: .*" + command.getCommandSpec().qualifiedName());
            String[] arguments = Pattern.compile("\"[^\"]*\"|'[^']*'|\\S+")
                    .matcher(footer.replaceFirst(".*Example: .*?sluice ", "").replaceFirst(" (>|&&) .*|\\)$", ""))
                    .results()
                    .map(word -> word.group().replaceAll("^[\"']|[\"']$", ""))
                    .toArray(String[]::new);
            Main.commands("").setCaseInsensitiveEnumValuesAllowed(true).parseArgs(arguments);
        });
    }

    @Test
    void theExampleConfigurationIsWhatSetupPrints() {
        NodeSetup example = new NodeSetup(
                Path.of("../release/files/etc/clickhouse"),
                Path.of("unused"),
                List.of("db"),
                "ch1.example",
                Node.DEFAULT_RECEIVE_PORT,
                Node.DEFAULT_OFFLOAD_PORT);
        assertThat(example.files().stream().map(file -> Io.call(() -> Files.readString(file))))
                .isEqualTo(example.shown());
    }

    private static Stream<CommandLine> all(CommandLine command) {
        return Stream.concat(
                Stream.of(command), command.getSubcommands().values().stream().flatMap(HelpTest::all));
    }
}
