package io.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.bridge.Datasets;
import io.sluice.bridge.ShardStatus;
import io.sluice.cli.local.Services;
import io.sluice.command.ConnectionOptions;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.sql.TableName;
import io.sluice.sandbox.Sandbox;
import io.sluice.sandbox.SandboxNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Adding a shard, as an operator does it. */
class RebalanceCommandIT {
    private static final String FUNNEL =
            "SELECT groupArray(users) FROM (SELECT users FROM shop.events_funnel(steps = ['event = 0', 'event = 1', 'event = 2'], window_seconds = 600) ORDER BY step)";

    @TempDir
    Path directory;

    @AfterEach
    void stop() {
        Sandbox.find(directory).ifPresent(Sandbox::stop);
    }

    @Test
    void funnelsStayTheSameWhileAKeyedTableSpreadsToANewShard() throws IOException {
        ClickHouse node = up(2);
        node.execute(
                "INSERT INTO shop.events SELECT number % 3001, 1e9 + sipHash64(number) % 200000, sipHash64(number, 1) % 4 FROM numbers(200000)");
        Sandbox.find(directory).orElseThrow().stop();
        node = up(3);
        Map<String, String> environment = ConnectionOptions.environment(node);
        Exit.sluice(
                        environment,
                        "dataset",
                        "add",
                        "--table=shop.events",
                        "--user-column=user",
                        "--time-column=ts",
                        "--event-column=event")
                .succeeded();
        String funnel = node.value(FUNNEL);
        String plan = directory.resolve("the plan.json").toString();

        assertThat(Exit.sluice(environment, "rebalance", "plan", "--table=shop.events_local")
                        .failed())
                .contains("name shop.events over it");
        assertThat(Exit.sluice(environment, "rebalance", "plan", "--table=shop.events", "--out=" + plan)
                        .succeeded())
                .contains("split parts by user", "CV         0.707 -> 0.0");
        Process slow = Exit.command(environment, "rebalance", "apply", plan, "--limit=1kB")
                .start();
        while (!Exit.sluice(environment, "rebalance", "status").succeeded().contains("running")) {
            assertThat(slow.isAlive()).isTrue();
        }
        slow.toHandle().destroy();
        assertThat(Exit.of(slow).output()).contains("No rows are in transit");
        assertThat(Exit.sluice(environment, "rebalance", "status", "--json").succeeded())
                .contains("\"state\":\"STOPPED\"");

        Process resumed =
                Exit.command(environment, "rebalance", "resume", "--limit=0").start();
        while (resumed.isAlive()) {
            assertThat(node.value(FUNNEL)).isEqualTo(funnel);
        }
        assertThat(Exit.of(resumed).succeeded()).contains("Done", "readers' longest gap");
        assertThat(node.value("SELECT countIf(user % 3 + 1 != _shard_num) FROM shop.events"))
                .isEqualTo("0");
        assertThat(node.value(FUNNEL)).isEqualTo(funnel);
        assertThat(new Datasets(node).status(new TableName("shop", "events"), false))
                .noneMatch(ShardStatus::exchanging);
    }

    private ClickHouse up(int shards) {
        Sandbox sandbox = Sandbox.prepare(directory, shards, Sandbox.freeBasePort(shards));
        Services.start(sandbox);
        ClickHouse entry = Services.entry(sandbox);
        for (SandboxNode shard : sandbox.nodes()) {
            ClickHouse node = entry.at(shard.url());
            node.execute("CREATE DATABASE IF NOT EXISTS shop");
            node.execute(
                    "CREATE TABLE IF NOT EXISTS shop.events_local (user UInt64, ts DateTime, event UInt8) ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY (user, ts)");
            node.execute(
                    "CREATE TABLE IF NOT EXISTS shop.events AS shop.events_local ENGINE = Distributed(sandbox, shop, events_local, user)");
        }
        return entry;
    }
}
