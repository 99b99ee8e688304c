package io.sluice.core.topology;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Http;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.Sql;
import io.sluice.core.table.TableDefinition;
import java.util.List;
import java.util.stream.IntStream;
import okhttp3.HttpUrl;

/**
 * Asks the nodes for their addresses. The macros {@code sluice_http_url}, {@code sluice_receive_url} and
 * {@code sluice_offload_url} override the defaults, which are the host that the cluster names and the usual ports.
 */
public final class Discovery {
    private static final String ADDRESSES = """
            SELECT %s AS identity, getServerPort('%%s') AS port,
                anyIf(substitution, macro = 'sluice_http_url') AS http,
                anyIf(substitution, macro = 'sluice_receive_url') AS receive,
                anyIf(substitution, macro = 'sluice_offload_url') AS offload
            FROM system.macros""".formatted(TableDefinition.NODE_IDENTITY);

    private Discovery() {}

    /** The node that the URL leads to. */
    public static Node single(ClickHouse entry) {
        ResultRow row = entry.query(addresses(entry)).get(0);
        return node(row, 1, Http.url(entry.url()));
    }

    /** A cluster's nodes, in the order of its shards. */
    public static List<Node> cluster(ClickHouse entry, String cluster) {
        List<ResultRow> members =
                entry.query("SELECT shard_num, shard_weight, host_name FROM system.clusters WHERE cluster = "
                        + Sql.literal(cluster) + " ORDER BY shard_num");
        if (members.isEmpty()) {
            throw new SluiceException("there is no cluster " + cluster + " at " + entry.url());
        }
        if (members.stream().map(member -> member.text(0)).distinct().count() < members.size()) {
            throw new SluiceException("the cluster " + cluster + " has replicas, which are not supported yet");
        }
        List<ResultRow> answers = entry.query("SELECT *, _shard_num FROM cluster(%s, view(%s)) ORDER BY _shard_num"
                .formatted(Sql.literal(cluster), addresses(entry)));
        if (answers.stream().map(answer -> answer.text(0)).distinct().count() != members.size()) {
            throw new SluiceException(
                    "the shards of the cluster " + cluster + " are not all up and on different nodes");
        }
        return IntStream.range(0, members.size())
                .mapToObj(i -> node(
                        answers.get(i),
                        (int) members.get(i).number(1),
                        Http.url(entry.url())
                                .newBuilder()
                                .host(members.get(i).text(2))
                                .port((int) answers.get(i).number(1))
                                .encodedPath("/")
                                .build()))
                .toList();
    }

    private static String addresses(ClickHouse entry) {
        return ADDRESSES.formatted(Http.url(entry.url()).isHttps() ? "https_port" : "http_port");
    }

    private static Node node(ResultRow row, int weight, HttpUrl http) {
        HttpUrl.Builder service = http.newBuilder().encodedPath("/");
        return new Node(
                weight,
                row.text(0),
                address(row.text(2), http),
                address(row.text(3), service.port(Node.DEFAULT_RECEIVE_PORT).build()),
                address(row.text(4), service.port(Node.DEFAULT_OFFLOAD_PORT).build()));
    }

    private static String address(String override, HttpUrl standard) {
        HttpUrl url = override.isEmpty() ? standard : Http.url(override);
        if (standard.isHttps() && !url.isHttps()) {
            throw new SluiceException("the URL is https, so the password will not be sent in clear to " + url);
        }
        return url.toString().replaceFirst("/$", "");
    }
}
