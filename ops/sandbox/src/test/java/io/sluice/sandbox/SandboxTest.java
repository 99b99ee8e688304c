package io.sluice.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SandboxTest {
    @Test
    void nodesFormAClusterBehindAPasswordAndKeepTheirDataOverARestart() throws Exception {
        try (Sandbox sandbox = Sandbox.temporary(2)) {
            sandbox.startEngines(Map.of());
            String password = sandbox.password();
            assertThat(ask(sandbox, Sandbox.USER, password, "SELECT uniq(tcpPort()) FROM cluster(sandbox, system.one)"))
                    .isEqualTo("2");
            assertThat(ask(sandbox, Sandbox.USER, "", "SELECT 1")).contains("AUTHENTICATION_FAILED");
            assertThat(ask(sandbox, "default", "", "SELECT 1")).contains("USER_SESSION_LIMIT_EXCEEDED");
            assertThat(ask(sandbox, "default", "", "SYSTEM STOP LISTEN TCP")).contains("USER_SESSION_LIMIT_EXCEEDED");

            ask(sandbox, Sandbox.USER, password, "CREATE TABLE t ENGINE = MergeTree ORDER BY n AS SELECT 7 AS n");
            sandbox.stop();
            assertThat(sandbox.isRunning()).isFalse();
            sandbox.startEngines(Map.of());
            assertThat(ask(sandbox, Sandbox.USER, password, "SELECT n FROM t")).isEqualTo("7");
        }
    }

    @Test
    void aTakenPortIsNamedAndNothingKeepsRunning() throws IOException {
        try (Sandbox sandbox = Sandbox.temporary(2);
                ServerSocket taken = new ServerSocket(sandbox.node(2).tcpPort(), 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(() -> sandbox.startEngines(Map.of()))
                    .hasMessageContaining("port " + taken.getLocalPort() + " is taken");
            assertThat(sandbox.isRunning()).isFalse();
        }
    }

    private static String ask(Sandbox sandbox, String user, String password, String sql) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(sandbox.node(1).url()))
                .headers("X-ClickHouse-User", user, "X-ClickHouse-Key", password)
                .POST(HttpRequest.BodyPublishers.ofString(sql))
                .build();
        return HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .build()
                .send(request, HttpResponse.BodyHandlers.ofString())
                .body()
                .strip();
    }
}
