package io.sluice.doris;

import static java.util.Objects.requireNonNull;

import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.NonRegisteringDriver;

/** Runs SQL at a frontend. A connection that fails is made anew for the next statement. */
public final class Frontend implements AutoCloseable {
    /** A row of a result. */
    public record Row(Map<String, String> cells) {
        /** Empty for NULL. */
        public String text(String column) {
            return cells.getOrDefault(column, "");
        }
    }

    private static final int CONNECT_MILLIS = 5000;

    private final Doris doris;
    private final Duration silence;
    private @Nullable Connection connection;

    /** @param silence the longest wait for an answer */
    public Frontend(Doris doris, Duration silence) {
        this.doris = doris;
        this.silence = silence;
    }

    public void execute(String sql) {
        var unused = query(sql);
    }

    /** @throws HttpException if there was no answer, so that the statement may have run or not */
    public synchronized List<Row> query(String sql) {
        try (Statement statement = connection().createStatement()) {
            statement.setEscapeProcessing(false);
            return statement.execute(sql) ? rows(statement.getResultSet()) : List.of();
        } catch (SQLException e) {
            String reason = String.valueOf(e.getMessage())
                    .replaceFirst("^\\(conn=-?\\d+\\) ", "")
                    .replaceAll("errCode = \\d+, detailMessage = ", "")
                    .strip();
            if (!String.valueOf(e.getSQLState()).startsWith("08")) {
                throw new SluiceException("Doris: " + reason);
            }
            close();
            throw new HttpException(
                    HttpException.UNAVAILABLE,
                    "no answer from Doris's query port at " + doris.http().host() + ":" + doris.queryPort() + ": "
                            + reason);
        }
    }

    @Override
    public synchronized void close() {
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (SQLException e) {
            // it was broken already
        } finally {
            connection = null;
        }
    }

    private Connection connection() throws SQLException {
        if (connection == null) {
            Properties settings = new Properties();
            settings.putAll(Map.of(
                    "user",
                    doris.account().user(),
                    "password",
                    doris.account().password(),
                    "sslMode",
                    doris.usesTls() ? "verify-full" : "disable",
                    "connectTimeout",
                    Integer.toString(CONNECT_MILLIS),
                    "socketTimeout",
                    Long.toString(Math.min(Integer.MAX_VALUE, silence.toMillis())),
                    "allowLocalInfile",
                    "false",
                    "jdbcCompliantTruncation",
                    "false",
                    // Without NO_BACKSLASH_ESCAPES, under which a quoted text could end early.
                    "sessionVariables",
                    "sql_mode=''"));
            String host = doris.http().host();
            connection = requireNonNull(new NonRegisteringDriver()
                    .connect(
                            "jdbc:mariadb://" + (host.contains(":") ? "[" + host + "]" : host) + ":"
                                    + doris.queryPort(),
                            settings));
        }
        return connection;
    }

    private static List<Row> rows(ResultSet result) throws SQLException {
        ResultSetMetaData columns = result.getMetaData();
        List<Row> rows = new ArrayList<>();
        while (result.next()) {
            Map<String, String> cells = new HashMap<>();
            for (int column = 1; column <= columns.getColumnCount(); column++) {
                if (result.getString(column) != null) {
                    cells.put(columns.getColumnLabel(column), result.getString(column));
                }
            }
            rows.add(new Row(cells));
        }
        return rows;
    }
}
