package io.sluice.offload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.analysis.query.View;
import io.sluice.audience.Audiences;
import io.sluice.audience.Loading;
import io.sluice.audience.Members;
import io.sluice.audience.Space;
import io.sluice.bridge.BridgeRequest;
import io.sluice.core.Json;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Access;
import io.sluice.core.sql.Sql;
import io.sluice.core.sql.TableName;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A view for an audience equals the same view filtered to its users, also on the shard that has the GPU's double. */
class AudienceViewTest {
    private static final List<String> CALLS = List.of(
            "funnel(steps = [$$event = 'e0'$$, $$event = 'e1'$$, 'n > 3'], window_seconds = 300, %s)",
            "funnel_users(steps = [$$event = 'e0'$$, $$event = 'e1'$$], window_seconds = 300, step = 2, outcome = 'dropped', %s)",
            "retention(first = $$event = 'e0'$$, unit = 'hour', by = 'os', %s)",
            "paths(start = 'e0', %s)",
            "top_paths(start = 'e0', paths = 100000, %s)",
            "trend(unit = 'hour', %s)");

    private static Sidecars sidecars;
    private static Audiences audiences;
    private static TableName table;

    @BeforeAll
    static void start() {
        sidecars = new Sidecars();
        table = sidecars.table("UInt32", "DateTime", "cityHash64(user)");
        sidecars.insert(table, "%s", 6000, 0, 20);
        ClickHouse entry = sidecars.entry();
        audiences = new Audiences(
                Space.create(entry, "people", "UInt64", "sandbox"),
                new Loading(entry, new Access(entry.account(), Duration.ofSeconds(20), false), "sluice"));
        sidecars.datasets().add(Sidecars.definition(table).withAudiences("people"));
    }

    @AfterAll
    static void stop() {
        sidecars.close();
    }

    @Test
    void everyViewTakesAudiencesAndFollowsTheirChanges() {
        save("even", "number % 2 = 0 AND number < 200");
        save("thirds", "number % 3 = 0 AND number < 300");
        for (String call : CALLS) {
            assertSame(call, "even", "even", "user % 2 = 0 AND user < 200");
            assertSame(call, "even, thirds", "thirds", "user % 3 = 0 AND user < 300");
        }
        // Users who had no id get one, and new users get events.
        save("even", "number % 2 = 0");
        assertSame(CALLS.getFirst(), "even", "even", "user % 2 = 0");
        sidecars.insert(table, "%s + 500", 2000, 1, 20);
        assertSame(CALLS.getFirst(), "even", "even", "user % 2 = 0");
    }

    @Test
    void thoseWhoDroppedOutBecomeAnAudience() {
        String dropped = "SELECT user FROM " + table + "_" + CALLS.get(1).formatted("since = ''");
        long users = audiences.save("dropped", Members.of(audiences.space(), dropped), "");
        assertThat(Sidecars.funnel(
                        sidecars.entry(),
                        table,
                        "steps = [$$event = 'e0'$$, $$event = 'e1'$$], window_seconds = 300, audience = 'dropped'"))
                .containsExactly(users, 0L);
    }

    @Test
    void aViewThatWasStoredWithoutTheArgumentStillAnswers() {
        BridgeRequest older = new BridgeRequest(
                BridgeRequest.Operation.ANALYSE,
                sidecars.datasets().require(table),
                View.TREND,
                List.of("unit"),
                List.of("hour"),
                List.of("UTC", "", ""));
        String columns =
                "segment String, bucket DateTime64(0), events UInt64, users UInt64, sum Nullable(Float64), min Nullable(Float64), max Nullable(Float64),"
                        + " mean Nullable(Float64), segment_values Array(Nullable(String)), engine String, arguments String";
        sidecars.assertSame(
                "SELECT toUInt32(bucket), events FROM url(sluice_offload, format = 'RowBinary', structure = '%s', headers('%s' = base64URLEncode(%s)))"
                        .formatted(columns, BridgeRequest.HEADER, Sql.literal(Json.write(older))),
                "SELECT toUInt32(bucket), events FROM " + table + "_trend(unit = 'hour', time_zone = 'UTC')");
    }

    @Test
    void anUnknownAudienceAndATenantsAreRefused() {
        assertThatThrownBy(() -> sidecars.entry().query("SELECT * FROM " + table + "_trend(audience = 'nope')"))
                .hasMessageContaining("there is no audience nope");
        sidecars.datasets().addTenant(table, "acme", "n = 1");
        assertThatThrownBy(() -> sidecars.entry().query("SELECT * FROM " + table + "_acme_trend(audience = 'even')"))
                .hasMessageContaining("views take no audience");
    }

    private static void save(String name, String condition) {
        audiences.save(name, Members.of(audiences.space(), "SELECT number FROM numbers(2000) WHERE " + condition), "");
    }

    private static void assertSame(String call, String given, String shown, String filter) {
        String select = "SELECT * EXCEPT '^(engine|arguments|audience)$' FROM " + table + "_";
        sidecars.assertSame(
                select + call.formatted("audience = '" + given + "'") + " WHERE audience = '" + shown + "'",
                select + call.formatted("filter = '" + filter + "'"));
    }
}
