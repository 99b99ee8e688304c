package io.sluice.receive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.client.ClickHouse;
import io.sluice.core.fixture.Cluster;
import io.sluice.core.fixture.Loader;
import io.sluice.core.fixture.Proxy;
import io.sluice.core.fixture.SameTable;
import io.sluice.core.load.LoadRun;
import io.sluice.core.protocol.Mode;
import io.sluice.core.protocol.Route;
import io.sluice.core.sql.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The URL is a round-robin proxy's. */
class LoadBalancerTest {
    private static final String ROWS = "SELECT toInt32(number) AS n, toString(number) AS s FROM numbers(200000)";
    private static final List<Proxy> doors = new ArrayList<>();
    private static Receivers receivers;
    private static Cluster cluster;
    private static Proxy balancer;

    @BeforeAll
    static void start() {
        receivers = new Receivers(new Cluster(3, (sandbox, node) -> {
            doors.add(new Proxy(request -> request.forward(node.url())));
            return Map.of(
                    "config.d",
                    "<macros><sluice_http_url>" + doors.get(node.shard() - 1).url() + "</sluice_http_url></macros>");
        }));
        cluster = receivers.cluster;
        balancer =
                Proxy.roundRobin(cluster.nodes().stream().map(ClickHouse::url).toList());
    }

    @AfterAll
    static void stop() {
        receivers.close();
        doors.forEach(Proxy::close);
        balancer.close();
    }

    @Test
    void bothRoutesLoadOnceAlsoWhenNothingElseCanBeReached() {
        assertThat(loadAndOverwrite().outcome().load().route()).isEqualTo(Route.PARTS);
        doors.forEach(Proxy::close);
        assertThat(loadAndOverwrite().outcome().load().route()).isEqualTo(Route.PARTS);
        receivers.stop();
        LoadRun.Report report = loadAndOverwrite();
        assertThat(report.reason()).contains("no answer from DataReceive");
        assertThat(report.outcome().load().nodes())
                .allMatch(member -> member.node().balanced());
    }

    @Test
    void aLocalTableIsRefusedSinceAnyNodesCouldBeMeant() {
        TableName table =
                cluster.create(cluster.newDatabase(), "t", "(n Int32, s String) ENGINE = MergeTree ORDER BY n", "n");
        assertThatThrownBy(
                        () -> loader(new TableName(table.database(), "t_local")).load(ROWS))
                .hasMessageContaining("leads to several nodes");
    }

    private static LoadRun.Report loadAndOverwrite() {
        SameTable pair = SameTable.create(
                cluster,
                "(n Int32, s String) ENGINE = MergeTree PARTITION BY n % 2 ORDER BY n",
                "cityHash64(s)",
                List.of());
        cluster.entry().execute("INSERT INTO " + pair.inserted() + " " + ROWS);
        LoadRun.Report report = loader(pair.loaded()).id("a").load(ROWS);
        assertThat(loader(pair.loaded()).id("a").load(ROWS).repeated()).isTrue();
        pair.checkContent();
        loader(pair.loaded()).mode(Mode.OVERWRITE).load(ROWS);
        pair.checkContent();
        return report;
    }

    private static Loader loader(TableName table) {
        return receivers.loader(table).through(cluster.entry().at(balancer.url()));
    }
}
