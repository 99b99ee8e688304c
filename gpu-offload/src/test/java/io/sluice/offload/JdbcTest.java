package io.sluice.offload;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.sql.TableName;
import io.sluice.sandbox.Sandbox;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class JdbcTest {
    @Test
    void aReadOnlyUserGetsTheViewsThroughTheOfficialDriver() throws SQLException {
        try (Sidecars sidecars = new Sidecars();
                Connection connection = DriverManager.getConnection(
                        "jdbc:clickhouse:" + sidecars.entry().url(),
                        Sandbox.READER,
                        sidecars.cluster.sandbox().password())) {
            TableName table = sidecars.dataset(2000, 600);
            for (String call : List.of(
                    "funnel(steps = [?, $$event = 'e1'$$], window_seconds = 6000, timing = 'first')",
                    "funnel_users(steps = [?], window_seconds = 1, step = 1)",
                    "retention(first = ?)",
                    "paths(start = 'e0', filter = ?)",
                    "top_paths(goal = 'e0', filter = ?)",
                    "trend(filter = ?, by = 'n')")) {
                String sql = "SELECT * FROM " + table + "_" + call;
                try (PreparedStatement statement = connection.prepareStatement(sql)) {
                    statement.setString(1, "event != 'e3'");
                    List<Object> values = new ArrayList<>();
                    ResultSet rows = statement.executeQuery();
                    int columns = rows.getMetaData().getColumnCount();
                    while (rows.next()) {
                        for (int column = 1; column <= columns; column++) {
                            values.add(rows.getObject(column));
                        }
                    }
                    assertThat(values)
                            .as(call)
                            .isNotEmpty()
                            .hasSize(columns
                                    * sidecars.entry()
                                            .query(sql.replace("?", "$$event != 'e3'$$"))
                                            .size());
                }
            }
        }
    }
}
