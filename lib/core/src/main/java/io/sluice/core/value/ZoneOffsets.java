package io.sluice.core.value;

import java.time.Instant;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/** A zone's offset at an instant. Neighbouring rows mostly share one, so the stretch round the last is kept. */
final class ZoneOffsets {
    private final ZoneRules rules;
    private long since;
    private long until;
    private int offsetSeconds;

    ZoneOffsets(ZoneRules rules) {
        this.rules = rules;
    }

    int at(long epochSecond) {
        if (epochSecond < since || epochSecond >= until) {
            Instant instant = Instant.ofEpochSecond(epochSecond);
            ZoneOffsetTransition before = rules.previousTransition(instant.plusSeconds(1));
            ZoneOffsetTransition after = rules.nextTransition(instant);
            since = before == null ? Long.MIN_VALUE : before.toEpochSecond();
            until = after == null ? Long.MAX_VALUE : after.toEpochSecond();
            offsetSeconds = rules.getOffset(instant).getTotalSeconds();
        }
        return offsetSeconds;
    }
}
