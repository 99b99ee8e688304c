package io.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** Every command, however deep. */
class HelpTest {
    @Test
    void eachHasAnExampleThatItsOwnParserTakes() {
        List<CommandLine> commands = all(new CommandLine(new Main())).toList();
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
            new CommandLine(new Main())
                    .setCaseInsensitiveEnumValuesAllowed(true)
                    .parseArgs(arguments);
        });
    }

    private static Stream<CommandLine> all(CommandLine command) {
        return Stream.concat(
                Stream.of(command), command.getSubcommands().values().stream().flatMap(HelpTest::all));
    }
}
