package io.sluice.doris.load;

import io.sluice.core.Json;
import io.sluice.core.SluiceException;
import io.sluice.core.client.HttpException;
import io.sluice.core.durable.DurableFiles;
import io.sluice.core.sql.TableName;
import io.sluice.doris.DorisSql;
import io.sluice.doris.Frontend;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One load's records in the table {@code loads} of the work database. Labels alone would not do, since Doris keeps only
 * a database's last 2,000. A record is inserted under a label of its own, so of two racing runs only one gets it in.
 *
 * @param key stands for the load's table and id
 */
record Commits(Frontend frontend, DorisSettings settings, String loadId, String key) {
    private static final Pattern REPLICAS = Pattern.compile("\n\"replication_allocation\" = \"([^\"]+)\"");

    Commits(Frontend frontend, DorisSettings settings, String loadId) {
        this(
                frontend,
                settings,
                loadId,
                Json.digest(
                        List.of(settings.table().database(), settings.table().table(), loadId)));
    }

    /** @param definition of the table that is loaded, whose number of replicas the journal takes */
    Optional<Commit> open(String definition) {
        try {
            return settings.access().retry().call(this::latest);
        } catch (SluiceException e) {
            if (!e.getMessage().matches("(?is).*(not exist|unknown (database|table)).*")) {
                throw e;
            }
        }
        Matcher replicas = REPLICAS.matcher(definition);
        return settings.access().retry().call(() -> {
            frontend.execute("CREATE DATABASE IF NOT EXISTS " + DorisSql.identifier(settings.workDatabase()));
            frontend.execute("CREATE TABLE IF NOT EXISTS " + table()
                    + " (`load_key` CHAR(32) NOT NULL, `step` INT NOT NULL, `time` DATETIME NOT NULL, `table_name` STRING NOT NULL, `load_id` STRING NOT NULL, `record` STRING NOT NULL)"
                    + " DUPLICATE KEY (`load_key`, `step`) DISTRIBUTED BY HASH (`load_key`) BUCKETS 1"
                    + (replicas.find()
                            ? " PROPERTIES " + DorisSql.properties(Map.of("replication_allocation", replicas.group(1)))
                            : ""));
            return latest();
        });
    }

    /** Returns the record that stands at this step or after it, which is another run's if that came first. */
    Commit append(Commit record) {
        Supplier<Optional<Commit>> standing = () -> latest().filter(stored -> stored.step() >= record.step());
        return settings.access()
                .retry()
                .call(() -> standing.get()
                        .or(() -> {
                            insert(record);
                            return standing.get();
                        })
                        .orElseThrow(() -> new HttpException(
                                HttpException.BUSY, "the journal does not show the load's record yet")));
    }

    private void insert(Commit record) {
        try {
            frontend.execute("INSERT INTO %s WITH LABEL `sluice_%s_%d` VALUES ('%2$s', %3$d, now(), %4$s, %5$s, %6$s)"
                    .formatted(
                            table(),
                            key,
                            record.step(),
                            DorisSql.literal(settings.table().toString()),
                            DorisSql.literal(loadId),
                            DorisSql.literal(DurableFiles.encode(record))));
        } catch (SluiceException e) {
            if (!e.getMessage().contains("has already been used")) {
                throw e;
            }
        }
    }

    private Optional<Commit> latest() {
        return frontend
                .query(
                        "SELECT /*+ SET_VAR(enable_sql_cache = false) */ `record` FROM %s WHERE `load_key` = '%s' ORDER BY `step` DESC LIMIT 1"
                                .formatted(table(), key))
                .stream()
                .findFirst()
                .map(row -> DurableFiles.decode(row.text("record"), "the record of load " + loadId, Commit.class));
    }

    private String table() {
        return DorisSql.table(new TableName(settings.workDatabase(), "loads"));
    }
}
