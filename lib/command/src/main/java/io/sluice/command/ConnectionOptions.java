package io.sluice.command;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.Server;
import io.sluice.doris.Doris;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Where the database is. The password has no option, since arguments show in process lists. */
public final class ConnectionOptions {
    public static final String URL = "SLUICE_URL";
    public static final String USER = "SLUICE_USER";
    public static final String PASSWORD = "SLUICE_PASSWORD";

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "ClickHouse's HTTP address, or doris://host:8030. Default: $SLUICE_URL.")
    private @Nullable String url;

    @Option(
            names = "--user",
            paramLabel = "NAME",
            description = "Default: $SLUICE_USER. The password is $SLUICE_PASSWORD.")
    private @Nullable String user;

    /** The connection that these values give, each falling back on its environment variable. */
    public static Optional<Server> resolve(@Nullable String url, @Nullable String user, @Nullable String password) {
        String address = orVariable(url, URL, "");
        boolean doris = Doris.isUrl(address);
        Credentials account = new Credentials(
                orVariable(user, USER, doris ? Doris.DEFAULT_USER : "default"), orVariable(password, PASSWORD, ""));
        return address.isEmpty()
                ? Optional.empty()
                : Optional.of(doris ? new Doris(address, account) : new ClickHouse(address, account));
    }

    public static Map<String, String> environment(Server node) {
        return Map.of(
                URL,
                node.url(),
                USER,
                node.account().user(),
                PASSWORD,
                node.account().password());
    }

    /** @param fallback used when neither an address nor a user is given */
    public ClickHouse connect(Supplier<Optional<ClickHouse>> fallback) {
        if (server(fallback) instanceof ClickHouse node) {
            return node;
        }
        throw new ParameterException(command.commandLine(), "this command is for ClickHouse, and the URL is Doris's");
    }

    public Doris doris() {
        if (resolve(url, user, null).orElse(null) instanceof Doris doris) {
            return doris;
        }
        throw new ParameterException(
                command.commandLine(), "give a frontend's address, such as doris://host:8030, with --url or " + URL);
    }

    /** Of either kind. */
    public Server server(Supplier<Optional<ClickHouse>> fallback) {
        return resolve(url, user, null)
                .or(() -> orVariable(user, USER, "").isEmpty() ? fallback.get() : Optional.empty())
                .orElseThrow(() -> new ParameterException(
                        command.commandLine(), "give ClickHouse's HTTP address with --url or " + URL));
    }

    private static String orVariable(@Nullable String value, String variable, String otherwise) {
        return value != null ? value : System.getenv().getOrDefault(variable, otherwise);
    }
}
