package io.sluice.bridge.user;

import static java.util.Objects.requireNonNull;

import io.sluice.analysis.AnalysisException;
import io.sluice.analysis.query.Calendar;
import io.sluice.analysis.query.Field;
import io.sluice.analysis.query.RetentionQuery;
import io.sluice.analysis.query.View;
import io.sluice.analysis.scan.Keys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The cells of the retention triangle in which a user counts. */
public final class UserRetention {
    /** @param cohort its first second */
    public record Cell(long cohort, int period) {}

    private UserRetention() {}

    /** @param met bit 0 for an event that enters a cohort, and bit 1 for one that is a return */
    public static List<Cell> of(long[] ticks, long[] met, Map<String, List<String>> options, Calendar calendar) {
        if (options.containsKey("first") || options.containsKey("later")) {
            throw new AnalysisException("first and later are arguments of the function, and not options");
        }
        Map<String, List<String>> given = new HashMap<>(options);
        given.put("first", List.of("1"));
        RetentionQuery query = new RetentionQuery(UserRows.arguments(View.RETENTION, given), calendar);
        UserRows rows = UserRows.of(
                ticks,
                UserRows.order(ticks, event -> 0),
                condition -> event -> (met[event] >>> condition & 1) != 0,
                Keys.NONE,
                Keys.NONE);
        List<String> fields = View.RETENTION.fields().stream().map(Field::name).toList();
        return query.rows(rows.scan(query.analysis(rows.timeline().span(), 0), key -> List.of()))
                .filter(row -> !Objects.equals(row.get(fields.indexOf("users")), 0L))
                .map(row -> new Cell((Long) requireNonNull(row.get(fields.indexOf("cohort"))), (Integer)
                        requireNonNull(row.get(fields.indexOf("period")))))
                .toList();
    }
}
