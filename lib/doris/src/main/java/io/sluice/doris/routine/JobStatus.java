package io.sluice.doris.routine;

import com.fasterxml.jackson.databind.JsonNode;
import io.sluice.core.Json;
import io.sluice.doris.Frontend;

/**
 * A job at one moment. Its counts are from its creation on, and move when a task commits.
 *
 * @param taskMillis Doris's task time, which is the time from the creation to the last commit
 * @param lag messages in the topic that are not loaded yet
 * @param reason why it is not running, or what last went wrong
 */
public record JobStatus(
        String name,
        String table,
        String state,
        Batching batching,
        int partitions,
        long loadedRows,
        long errorRows,
        long receivedBytes,
        long taskMillis,
        long committedTasks,
        long abortedTasks,
        long lag,
        String reason,
        String errorUrls) {
    static JobStatus of(Frontend.Row row) {
        JsonNode settings = json(row, "JobProperties");
        JsonNode counts = json(row, "Statistic");
        String partitions =
                json(row, "DataSourceProperties").path("currentKafkaPartitions").asText();
        long lag = 0;
        for (JsonNode partition : json(row, "Lag")) {
            lag += Math.max(0, partition.asLong()); // -1 until Doris has asked Kafka
        }
        return new JobStatus(
                row.text("Name"),
                row.text("TableName"),
                row.text("State"),
                new Batching(
                        settings.path("max_batch_interval").asLong(),
                        settings.path("max_batch_rows").asLong(),
                        settings.path("max_batch_size").asLong(),
                        settings.path("desired_concurrent_number").asInt()),
                partitions.isEmpty() ? 0 : partitions.split(",", -1).length,
                counts.path("loadedRows").asLong(),
                counts.path("errorRows").asLong(),
                counts.path("receivedBytes").asLong(),
                counts.path("taskExecuteTimeMs").asLong(),
                counts.path("committedTaskNum").asLong(),
                counts.path("abortedTaskNum").asLong(),
                lag,
                (row.text("ReasonOfStateChanged") + " " + row.text("OtherMsg")).strip(),
                row.text("ErrorLogUrls"));
    }

    public boolean runs() {
        return state.equals("RUNNING") || state.equals("NEED_SCHEDULE");
    }

    /** Over its whole life. */
    public double meanRowsPerSecond() {
        return 1000.0 * loadedRows / Math.max(1, taskMillis);
    }

    private static JsonNode json(Frontend.Row row, String column) {
        return Json.read(row.text(column).isEmpty() ? "{}" : row.text(column), JsonNode.class);
    }
}
