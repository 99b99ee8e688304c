package io.sluice.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sluice.audience.Audiences;
import io.sluice.audience.Loading;
import io.sluice.audience.Members;
import io.sluice.audience.Space;
import io.sluice.bridge.Datasets;
import io.sluice.bridge.udf.UdfInstaller;
import io.sluice.cli.local.Home;
import io.sluice.cli.local.Services;
import io.sluice.cli.setup.Role;
import io.sluice.command.ConnectionOptions;
import io.sluice.core.Io;
import io.sluice.core.Json;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Credentials;
import io.sluice.core.client.Http;
import io.sluice.core.client.ResultRow;
import io.sluice.core.commit.Access;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import io.sluice.core.sql.Tokens;
import io.sluice.offload.Sidecar;
import io.sluice.offload.gpu.Dispatcher;
import io.sluice.receive.DataReceive;
import io.sluice.receive.Limits;
import io.sluice.sandbox.Sandbox;
import io.sluice.sandbox.SandboxNode;
import io.sluice.service.HttpService;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The manual's way from plain nodes to answers and back: `sluice setup`, users with only a role's grants, and what watches them. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class AdoptionIT {
    private static final List<String> DATABASES = List.of("db", "audiences");
    private static final String CONTENT =
            "SELECT count(), sum(cityHash64(*)), (SELECT groupArray(create_table_query) FROM system.tables WHERE name IN ('events', 'events_local')) FROM db.events";

    @TempDir
    static Path directory;

    private static Cluster cluster;
    private static final List<AutoCloseable> SERVICES = new ArrayList<>();

    @BeforeAll
    static void setUp() throws IOException {
        cluster = new Cluster(2, (_, node) -> {
            setup(
                    node,
                    "--database=db,audiences",
                    "--write",
                    "--receive-port=" + node.receivePort(),
                    "--offload-port=" + node.offloadPort());
            // This engine has no GRANT statement, so the roles become users.
            return Map.of(
                    "users.d",
                    Stream.of(Role.LOADER, Role.MOVER, Role.MODELER, Role.ANALYST)
                            .map(role -> role.grants(DATABASES).stream()
                                    .map(grant -> "<query>GRANT " + grant + "</query>")
                                    .collect(joining(
                                            "",
                                            "<" + role.label() + "><password>pw</password><grants>",
                                            "</grants></" + role.label() + ">")))
                            .collect(joining(
                                    "",
                                    "<users><sluice_evaluator><password remove='1'/></sluice_evaluator>",
                                    "</users>")));
        });
        cluster.everywhere("CREATE DATABASE db");
        cluster.create(
                "db",
                "events",
                "(user_id UInt64, ts DateTime, event String, platform String, amount UInt32) ENGINE = MergeTree PARTITION BY toYYYYMM(ts) ORDER BY (user_id, ts)",
                "cityHash64(user_id)");
        cluster.entry().execute("""
                INSERT INTO db.events SELECT number % 500, today() - 6 + toIntervalSecond(intDiv(number, 2500) * 86400 + number % 2500 DIV 5),
                    ['view', 'order_pay', 'search', 'session_start', '</script><script>alert(1)</script>'][1 + cityHash64(number) % 5], 'ios', number % 100 FROM numbers(10000)""");
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable service : SERVICES) {
            service.close();
        }
        cluster.close();
    }

    @Test
    @Order(1)
    void theDoctorSaysWhatIsMissing() {
        assertThat(as(Role.LOADER, "doctor", "--table=db.events", "--role=mover")
                        .failed())
                .contains(
                        "has those of loader for db",
                        "-> GRANT SELECT, ALTER UPDATE",
                        "start `sluice receive`",
                        "insert, because no answer from DataReceive");
    }

    @Test
    @Order(2)
    void eachRoleCanDoItsWork() throws IOException {
        startServices();
        assertThat(as(Role.MOVER, "doctor", "--table=db.events", "--user-column=user_id", "--role=mover", "--selftest")
                        .succeeded())
                .contains(
                        "by the parts route: every node has what INSERT gave it",
                        "first shard: every node has",
                        "0 of 500 sampled");
        as(
                        Role.MODELER,
                        "dataset",
                        "add",
                        "--table=db.events",
                        "--user-column=user_id",
                        "--time-column=ts",
                        "--event-column=event",
                        "--columns=platform,amount")
                .succeeded();
        assertThat(Exit.sluice(ConnectionOptions.environment(cluster.entry()), "doctor")
                        .succeeded())
                .containsPattern("ok +bridge")
                .containsPattern("ok +DataReceive")
                .containsPattern("ok +GPU");

        Path page = directory.resolve("report.html");
        as(
                        Role.ANALYST,
                        "report",
                        "--table=db.events",
                        "--step=event = 'view'",
                        "--step=event LIKE '</script>%'",
                        "--start=search",
                        "--out=" + page)
                .succeeded();
        assertThat(Files.readString(page)).contains("\\u003cscript>alert(1)").doesNotContain("<script>alert");
    }

    @Test
    @Order(3)
    void theManualsSqlRuns() throws IOException {
        Exit.sluice(
                        ConnectionOptions.environment(cluster.entry()),
                        "audience",
                        "init",
                        "--id-type=UInt64",
                        "--cluster=sandbox")
                .succeeded();
        Audiences audiences = new Audiences(
                Space.open(cluster.entry(), "audiences"),
                new Loading(
                        cluster.entry(),
                        new Access(cluster.entry().account(), Duration.ofMinutes(1), false),
                        "sluice"));
        for (String name : List.of("dropped", "buyers")) {
            audiences.save(name, Members.of(audiences.space(), "SELECT number FROM numbers(100)"), "a test");
        }
        Datasets datasets = new Datasets(cluster.entry());
        datasets.add(datasets.require(new TableName("db", "events")).dataset().withAudiences("audiences"));
        int ran = 0;
        try (Stream<Path> pages = Files.list(Home.built("docs"))) {
            for (Path page :
                    pages.filter(file -> file.toString().endsWith(".md")).toList()) {
                // Spark's and Doris's dialects are marked after the word sql.
                for (MatchResult block : Pattern.compile("```sql\n(.*?)```", Pattern.DOTALL)
                        .matcher(Files.readString(page))
                        .results()
                        .toList()) {
                    for (Tokens statement : Tokens.of(block.group(1)).split(";").stream()
                            .filter(tokens -> !tokens.isEmpty())
                            .toList()) {
                        // This engine can only parse what changes access.
                        String sql = statement.is(0, "SELECT")
                                ? statement.toString()
                                : "SELECT formatQuery(" + Sql.literal(statement.toString()) + ")";
                        assertThat(cluster.entry().query(sql))
                                .as(page + ": " + sql)
                                .isNotEmpty();
                        ran++;
                    }
                }
            }
        }
        assertThat(ran).isGreaterThan(6);
    }

    @Test
    @Order(4)
    void theDashboardsAskOnlyForMetricsAndLabelsThatExist() throws IOException {
        String metrics = cluster.sandbox().nodes().stream()
                .flatMap(node -> Stream.of(node.receivePort(), node.offloadPort()))
                .map(port -> Http.callOnce(
                        new okhttp3.Request.Builder()
                                .url("http://127.0.0.1:" + port + "/metrics")
                                .build(),
                        "a service",
                        Duration.ofMinutes(1),
                        response -> response.body().string()))
                .collect(joining());
        for (String name : List.of("operators", "analysts")) {
            List<JsonNode> queries = Json.read(
                            Files.readString(Home.built("ops/release/files/etc/grafana/sluice-" + name + ".json")),
                            JsonNode.class)
                    .findParents("expr");
            assertThat(queries).hasSizeGreaterThan(3).allSatisfy(query -> {
                String expression = query.get("expr").asText();
                assertThat(words(expression, "(\\w+)\\{")).isNotEmpty().allSatisfy(metric -> {
                    assertThat(metrics).containsPattern("\n" + metric + "[{ ]");
                    words(
                                    expression + query.get("legendFormat"),
                                    "(?:by \\(|\\{\\{?|, )(?!instance|sum)(\\w+)(?=[!=,)}])")
                            .forEach(label ->
                                    assertThat(metrics).containsPattern("\n" + metric + "\\{(.*,)?" + label + "="));
                });
            });
        }
    }

    @Test
    @Order(5)
    void aCommonMistakeGivesOneLine() {
        Map<String, String> good = ConnectionOptions.environment(cluster.entry());
        Map<String, Exit> mistakes = Map.of(
                "no answer from ClickHouse",
                        Exit.sluice(Map.of(), "doctor", "--url=http://127.0.0.1:" + Sandbox.freeBasePort(1)),
                "password",
                        Exit.sluice(
                                Map.of(ConnectionOptions.URL, cluster.entry().url(), ConnectionOptions.USER, "loader"),
                                "doctor"),
                "db.event", Exit.sluice(good, "doctor", "--table=db.event"),
                "amuont",
                        Exit.sluice(
                                good,
                                "report",
                                "--table=db.events",
                                "--step=amuont > 1",
                                "--out=" + directory.resolve("none")),
                "db.events_local is not a dataset",
                        Exit.sluice(
                                good,
                                "report",
                                "--table=db.events_local",
                                "--step=1",
                                "--out=" + directory.resolve("none")));
        mistakes.forEach((cause, exit) ->
                assertThat(exit.failed()).contains(cause).hasLineCount(1).hasSizeLessThan(300));
    }

    @Test
    @Order(6)
    void removingItLeavesTheTables() throws IOException {
        List<ResultRow> before = cluster.entry().query(CONTENT);
        HttpService sidecar = (HttpService) SERVICES.remove(1);
        sidecar.close();
        assertThat(as(Role.ANALYST, "sql", "SELECT * FROM db.events_trend(unit = 'day')")
                        .failed())
                .contains("start `sluice offload`")
                .hasLineCount(1);
        startSidecar(cluster.sandbox().node(1));
        as(Role.MODELER, "dataset", "drop", "--table=db.events").succeeded();
        cluster.everywhere("DROP DATABASE sluice");
        cluster.sandbox().nodes().forEach(node -> setup(node, "--remove"));
        assertThat(cluster.entry().query(CONTENT)).isEqualTo(before);
        assertThat(cluster.entry().values("SHOW TABLES FROM db")).containsExactly("events", "events_local");
        try (Stream<Path> files = Files.walk(cluster.sandbox().directory(), 3)) {
            assertThat(files.map(file -> file.getFileName().toString()))
                    .noneMatch(name -> name.matches("sluice(\\.xml|_function.xml|-udf.*)"));
        }
    }

    private static List<String> words(String text, String pattern) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(found -> found.group(1))
                .toList();
    }

    private static void setup(SandboxNode node, String... options) {
        Io.run(() -> Files.createDirectories(node.directory()));
        Exit.sluice(
                        Map.of(),
                        Stream.concat(
                                        Stream.of(
                                                "setup",
                                                "--config-dir=" + node.directory(),
                                                "--scripts-dir=" + node.scriptsDirectory(),
                                                "--secrets=" + directory.resolve("secrets.env")),
                                        Stream.of(options))
                                .toArray(String[]::new))
                .succeeded();
        if (options.length > 1) {
            Io.call(() -> UdfInstaller.install(node.directory(), node.scriptsDirectory()));
        }
    }

    private static void startServices() throws IOException {
        for (SandboxNode node : cluster.sandbox().nodes()) {
            SERVICES.add(new HttpService(
                    node.receivePort(),
                    new DataReceive(node.url(), node.directory().resolve("ledger"), Limits.DEFAULT)));
            startSidecar(node);
        }
    }

    private static void startSidecar(SandboxNode node) throws IOException {
        Properties secrets = new Properties();
        secrets.load(new StringReader(Files.readString(directory.resolve("secrets.env"))));
        SERVICES.add(new HttpService(
                node.offloadPort(),
                new Sidecar(
                        new ClickHouse(
                                node.url(),
                                new Credentials(
                                        secrets.getProperty(ConnectionOptions.USER),
                                        secrets.getProperty(ConnectionOptions.PASSWORD))),
                        new Credentials(Sandbox.EVALUATOR, secrets.getProperty(Services.EVALUATOR_PASSWORD)),
                        new Dispatcher(Dispatcher.Settings.of(Dispatcher.Choice.CPU, 0)),
                        new Sidecar.Settings(
                                secrets.getProperty(Services.OFFLOAD_SECRET), 1 << 28, Duration.ofMinutes(1), false))));
    }

    private static Exit as(Role role, String... arguments) {
        return Exit.sluice(
                ConnectionOptions.environment(
                        new ClickHouse(cluster.entry().url(), new Credentials(role.label(), "pw"))),
                arguments);
    }
}
