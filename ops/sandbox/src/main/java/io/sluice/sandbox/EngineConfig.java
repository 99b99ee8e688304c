package io.sluice.sandbox;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/** Writes a node's ClickHouse configuration. Only numbers, generated hex and one escaped path go into the XML. */
final class EngineConfig {
    private EngineConfig() {}

    static Path write(SandboxNode node, List<SandboxNode> cluster, SandboxSettings settings) throws IOException {
        Files.createDirectories(
                node.directory(), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Files.writeString(node.directory().resolve("users.xml"), users(settings));
        return Files.writeString(node.directory().resolve("config.xml"), server(node, cluster, settings));
    }

    private static String server(SandboxNode node, List<SandboxNode> cluster, SandboxSettings settings) {
        String shards = cluster.stream()
                .map(peer -> """
                        <shard><replica>
                          <host>127.0.0.1</host><port>%d</port><user>%s</user><password>%s</password>
                        </replica></shard>
                        """.formatted(peer.tcpPort(), Sandbox.USER, settings.password()))
                .collect(joining());
        return """
                <clickhouse>
                <users_config>users.xml</users_config>
                <user_defined_executable_functions_config>*_function.xml</user_defined_executable_functions_config>
                <user_scripts_path>%7$s/</user_scripts_path>
                <macros>
                  <shard>%d</shard>
                  <cluster>%s</cluster>
                  <sluice_receive_url>http://127.0.0.1:%d</sluice_receive_url>
                  <sluice_offload_url>http://127.0.0.1:%d</sluice_offload_url>
                </macros>
                <named_collections><sluice_offload>
                  <url>http://127.0.0.1:%4$d</url>
                  <headers><header><name>X-Sluice-Secret</name><value>%5$s</value></header></headers>
                </sluice_offload></named_collections>
                <remote_servers><%2$s>
                %6$s</%2$s></remote_servers>
                </clickhouse>
                """.formatted(
                        node.shard(),
                        Sandbox.CLUSTER,
                        node.receivePort(),
                        node.offloadPort(),
                        settings.offloadSecret(),
                        shards,
                        node.scriptsDirectory()
                                .toAbsolutePath()
                                .toString()
                                .replace("&", "&amp;")
                                .replace("<", "&lt;"));
    }

    /**
     * clickhouse-local runs its own statements as {@code default}, which therefore cannot have a password. That user
     * may only start the listeners, and has a single session, which the engine itself holds: nobody can log in as it.
     */
    private static String users(SandboxSettings settings) {
        return """
                <clickhouse>
                <profiles>
                  <default/>
                  <launcher>
                    <max_sessions_for_user>1</max_sessions_for_user>
                  </launcher>
                  <server>
                    <distributed_foreground_insert>1</distributed_foreground_insert>
                    <mutations_sync>0</mutations_sync>
                  </server>
                  <reader><readonly>1</readonly></reader>
                </profiles>
                <users>
                  <default>
                    <password/><profile>launcher</profile>
                    <grants><query>GRANT SYSTEM LISTEN ON *.*</query></grants>
                  </default>
                  <%s>
                    <password>%s</password><profile>server</profile>
                    <access_management>1</access_management>
                    <named_collection_control>1</named_collection_control>
                  </%1$s>
                  <%3$s>
                    <password>%2$s</password><profile>reader</profile>
                    <grants><query>GRANT SELECT ON *.*</query></grants>
                  </%3$s>
                  <%4$s>
                    <password>%5$s</password><profile>server</profile>
                    <grants><query>GRANT NONE ON *.*</query></grants>
                  </%4$s>
                </users>
                </clickhouse>
                """.formatted(
                Sandbox.USER, settings.password(), Sandbox.READER, Sandbox.EVALUATOR, settings.evaluatorPassword());
    }
}
