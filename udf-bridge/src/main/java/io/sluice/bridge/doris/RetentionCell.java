package io.sluice.bridge.doris;

import io.sluice.bridge.user.UserRetention;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** A cohort and a period in one BIGINT, since Doris 3.0 takes no nested types from a Java function. */
public final class RetentionCell {
    private static final int PERIOD_BITS = 14;

    /** {@code sluice_cohort} */
    public static final class Cohort {
        public @Nullable LocalDateTime evaluate(@Nullable Long cell) {
            return cell == null ? null : LocalDateTime.ofEpochSecond(cell >> PERIOD_BITS, 0, ZoneOffset.UTC);
        }
    }

    /** {@code sluice_period} */
    public static final class Period {
        public @Nullable Integer evaluate(@Nullable Long cell) {
            return cell == null ? null : (int) (cell & ((1 << PERIOD_BITS) - 1));
        }
    }

    private RetentionCell() {}

    static long of(UserRetention.Cell cell) {
        return cell.cohort() << PERIOD_BITS | cell.period();
    }
}
