package io.sluice.command;

import static java.util.stream.Collectors.joining;

import io.sluice.core.load.LoadRun;
import io.sluice.core.protocol.Decision;
import io.sluice.core.protocol.Load;
import io.sluice.core.sql.TableName;
import io.sluice.doris.load.DorisLoad;
import io.sluice.doris.load.Upload;
import java.util.List;
import java.util.Locale;

/**
 * What a finished load reports.
 *
 * @param reason why the route is not that of parts, or empty
 * @param repeated whether an earlier run had loaded the rows, so that this one added nothing
 * @param parts or for Doris, transactions
 * @param shards 0 for Doris
 * @param bytes the size of what was uploaded
 * @param time from the end of Spark's start-up to the end of the commit
 */
public record LoadSummary(
        String loadId,
        String table,
        String route,
        String reason,
        boolean repeated,
        long rows,
        int parts,
        int shards,
        long bytes,
        List<String> warnings,
        Timing time) {
    public static LoadSummary of(TableName table, LoadRun.Report report, Timing time) {
        Load load = report.outcome().load();
        Decision decision = report.outcome().decision();
        return new LoadSummary(
                load.id(),
                table.toString(),
                load.route().label(),
                report.reason(),
                report.repeated(),
                decision.rows(),
                decision.parts(),
                load.nodes().get(load.nodes().size() - 1).shard() + 1,
                decision.bytes(),
                report.outcome().warnings(),
                time);
    }

    public static LoadSummary of(TableName table, DorisLoad.Report report, Timing time) {
        List<Upload> uploads = report.commit().uploads().stream()
                .filter(upload -> upload.rows() > 0)
                .toList();
        return new LoadSummary(
                report.loadId(),
                table.toString(),
                "stream load as " + report.encoding().label(),
                "",
                report.repeated(),
                report.commit().rows(),
                uploads.size(),
                0,
                uploads.stream().mapToLong(Upload::bytes).sum(),
                List.of(),
                time);
    }

    public String text() {
        String notes = warnings.stream().map(warning -> "\nwarning: " + warning).collect(joining());
        if (repeated) {
            return String.format(
                    Locale.ROOT,
                    "Load %s has already loaded %s into %s; nothing was added%s",
                    loadId,
                    count(rows, "row"),
                    table,
                    notes);
        }
        return String.format(
                Locale.ROOT,
                "Loaded %s into %s in %.1f s (%,.0f rows/s)%n  route    %s%n  %s, %s%n  load id  %s%s",
                count(rows, "row"),
                table,
                time.wallSeconds(),
                rows / time.wallSeconds(),
                reason.isEmpty() ? route : route + ", because " + reason,
                shards == 0
                        ? "sent     " + count(parts, "transaction")
                        : String.format(Locale.ROOT, "parts    %,d on %s", parts, count(shards, "shard")),
                Units.bytes(bytes),
                loadId,
                notes);
    }

    private static String count(long count, String thing) {
        return String.format(Locale.ROOT, "%,d %s%s", count, thing, count == 1 ? "" : "s");
    }
}
