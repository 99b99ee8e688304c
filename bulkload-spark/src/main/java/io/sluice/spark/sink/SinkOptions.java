package io.sluice.spark.sink;

import io.sluice.command.ConnectionOptions;
import io.sluice.core.SluiceException;
import io.sluice.core.client.ClickHouse;
import io.sluice.core.commit.Names;
import io.sluice.core.sql.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** The sink's options. One that it does not know is an error, since it may be a misspelt one that matters. */
record SinkOptions(ClickHouse entry, TableName table, String loadId) {
    private static final List<String> KNOWN = List.of("url", "table", "user", "password", "load-id");

    static SinkOptions parse(Map<String, String> given) {
        Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        options.putAll(given);
        for (String name : options.keySet()) {
            if (!KNOWN.contains(name.toLowerCase(Locale.ROOT))) {
                throw new SluiceException(
                        "the sluice format has no option " + name + "; it has " + String.join(", ", KNOWN));
            }
        }
        String table = options.get("table");
        if (table == null) {
            throw new SluiceException("the sluice format needs the option table");
        }
        return new SinkOptions(
                ConnectionOptions.resolve(options.get("url"), options.get("user"), options.get("password"))
                        .orElseThrow(() -> new SluiceException("the sluice format needs the option url")),
                TableName.parse(table),
                options.getOrDefault("load-id", Names.newToken()));
    }
}
