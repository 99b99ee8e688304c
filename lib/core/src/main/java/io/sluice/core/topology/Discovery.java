package io.sluice.core.topology;

import static java.util.stream.Collectors.toMap;

import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.client.Http;
import io.sluice.core.client.HttpException;
import io.sluice.core.client.ResultRow;
import io.sluice.core.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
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
            FROM system.macros""".formatted(ClickHouse.IDENTITY);

    private Discovery() {}

    /** The node that the URL leads to. */
    public static Node single(ClickHouse entry) {
        ResultRow row = entry.query(addresses(entry)).get(0);
        return node(row, Http.url(entry.url()));
    }

    /** A cluster's shards, in order. */
    public static List<Shard> cluster(ClickHouse entry, String cluster) {
        List<ResultRow> members = entry.query(
                "SELECT shard_num, shard_weight, host_name, internal_replication FROM system.clusters WHERE cluster = "
                        + Sql.literal(cluster) + " ORDER BY shard_num, replica_num");
        if (members.isEmpty()) {
            throw new SluiceException("there is no cluster " + cluster + " at " + entry.url());
        }
        // Here each replica counts as a shard, and they are numbered in the same order.
        Map<Long, ResultRow> answers = entry
                .with("skip_unavailable_shards", 1)
                .query("SELECT *, _shard_num FROM clusterAllReplicas(%s, view(%s))"
                        .formatted(Sql.literal(cluster), addresses(entry)))
                .stream()
                .collect(toMap(answer -> answer.number(5), answer -> answer));
        Map<Long, Shard> shards = new TreeMap<>();
        for (int i = 0; i < members.size(); i++) {
            ResultRow member = members.get(i);
            shards.computeIfAbsent(
                            member.number(0),
                            unused -> new Shard((int) member.number(1), member.number(3) == 1, new ArrayList<>()))
                    .replicas()
                    .add(Optional.ofNullable(answers.get(i + 1L))
                            .map(answer -> node(
                                    answer,
                                    Http.url(entry.url())
                                            .newBuilder()
                                            .host(member.text(2))
                                            .port((int) answer.number(1))
                                            .encodedPath("/")
                                            .build())));
        }
        shards.forEach((number, shard) -> {
            if (shard.live().isEmpty()) {
                throw new HttpException(
                        HttpException.UNAVAILABLE,
                        "no node of shard " + number + " of the cluster " + cluster + " is up");
            }
        });
        if (answers.values().stream().map(answer -> answer.text(0)).distinct().count() != answers.size()) {
            throw new SluiceException(
                    "the cluster " + cluster + " has one node in several places, which is not supported");
        }
        return List.copyOf(shards.values());
    }

    /** The shard that the node belongs to in any cluster that lists this many replicas for it. */
    static Optional<Shard> replicasOf(ClickHouse node, long replicas) {
        String identity = single(node).identity();
        return node
                .query("SELECT cluster, shard_num FROM system.clusters GROUP BY 1, 2 HAVING count() = " + replicas
                        + " AND max(is_local OR (port = tcpPort() AND startsWith(host_address, '127.'))) ORDER BY 1, 2")
                .stream()
                .map(row -> cluster(node, row.text(0)).get((int) row.number(1) - 1))
                .filter(shard -> shard.live().stream()
                        .anyMatch(replica -> replica.identity().equals(identity)))
                .findFirst();
    }

    private static String addresses(ClickHouse entry) {
        return ADDRESSES.formatted(Http.url(entry.url()).isHttps() ? "https_port" : "http_port");
    }

    private static Node node(ResultRow row, HttpUrl http) {
        HttpUrl.Builder service = http.newBuilder().encodedPath("/");
        return new Node(
                row.text(0),
                address(row.text(2), http),
                false,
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
