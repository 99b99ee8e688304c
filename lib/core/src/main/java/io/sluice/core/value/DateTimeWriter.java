package io.sluice.core.value;

import io.sluice.core.type.DataType.DateTimeType;
import io.sluice.core.vector.FixedVector;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** DateTime and DateTime64. As in an INSERT, digits finer than the column's are cut off. */
final class DateTimeWriter extends ValueWriter {
    private static final long DAY_SECONDS = 86_400;
    /** Unix time in seconds, or in thousandths, millionths or billionths of one. Eight digits might be a date. */
    private static final Pattern UNIX_TIME =
            Pattern.compile("(0|\\d{9,10})(?:\\.(\\d{1,9}))?|(\\d{10})((?:\\d{3}){1,3})");

    private final FixedVector vector;
    private final ZoneId zone;
    private final long ticksPerSecond;
    private final int nanosPerTick;
    private final long firstSecond;
    private final long lastSecond;
    /** For a type that holds what the clocks show. */
    private final @Nullable ZoneOffsets clocks;

    DateTimeWriter(DateTimeType type, FixedVector vector, ZoneId zone) {
        super(type, kinds(type));
        this.vector = vector;
        this.zone = zone;
        this.ticksPerSecond = BigInteger.TEN.pow(type.scale()).longValue();
        this.nanosPerTick = (int) (1_000_000_000 / ticksPerSecond);
        boolean wide = type.widthBytes() == 8;
        this.clocks = type.civil() ? new ZoneOffsets(zone.getRules()) : null;
        long firstDay = type.civil() ? DateWriter.FIRST_CIVIL_DAY : DateWriter.FIRST_WIDE_DAY;
        long lastDay = type.civil() ? DateWriter.LAST_CIVIL_DAY : DateWriter.LAST_WIDE_DAY;
        this.firstSecond = wide ? firstDay * DAY_SECONDS : 0;
        this.lastSecond =
                wide ? Math.min((lastDay + 1) * DAY_SECONDS, Long.MAX_VALUE / ticksPerSecond) - 1 : 0xFFFF_FFFFL;
    }

    /** An integer for a DateTime64 could be seconds or ticks, and ClickHouse itself reads it both ways. */
    private static ValueKind[] kinds(DateTimeType type) {
        ValueKind[] all = {ValueKind.INSTANT, ValueKind.LOCAL_TIME, ValueKind.DATE, ValueKind.INTEGER};
        return type.scale() == 0 ? all : Arrays.copyOf(all, all.length - 1);
    }

    @Override
    public void addInstant(long epochSecond, int nanos) {
        store(clocks == null ? epochSecond : epochSecond + clocks.at(epochSecond), nanos);
    }

    private void store(long epochSecond, int nanos) {
        if (epochSecond < firstSecond || epochSecond > lastSecond) {
            throw misfit(Instant.ofEpochSecond(epochSecond, nanos));
        }
        vector.add(epochSecond * ticksPerSecond + (nanos == 0 ? 0 : nanos / nanosPerTick));
    }

    @Override
    public void addLong(long epochSecond) {
        if (epochSecond < firstSecond || epochSecond > lastSecond) {
            throw misfit(epochSecond);
        }
        addInstant(epochSecond, 0);
    }

    @Override
    public void addDate(long epochDay) {
        addInstant(LocalDate.ofEpochDay(epochDay).atStartOfDay(zone).toEpochSecond(), 0);
    }

    /** Of a time that the clocks show twice, the earlier is taken, as ClickHouse does. */
    @Override
    public void addLocalTime(LocalDateTime time) {
        if (clocks != null) {
            Instant shown = time.toInstant(ZoneOffset.UTC);
            store(shown.getEpochSecond(), shown.getNano());
            return;
        }
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(time);
        if (offsets.isEmpty()) {
            throw new ValueException(time, "does not exist in " + zone + ", whose clocks skip it");
        }
        add(time.toInstant(offsets.get(0)));
    }

    @Override
    void parse(String text) {
        Matcher unix = text.indexOf('-') < 0 ? UNIX_TIME.matcher(text) : null;
        if (unix != null && unix.matches()) {
            int group = unix.group(1) == null ? 3 : 1;
            addInstant(Long.parseLong(unix.group(group)), TimeText.nanos(unix.group(group + 1)));
            return;
        }
        TimeText time = TimeText.parse(text);
        ZoneOffset offset = time.offset();
        if (offset == null) {
            addLocalTime(time.local());
        } else {
            add(time.local().toInstant(offset));
        }
    }

    private void add(Instant instant) {
        addInstant(instant.getEpochSecond(), instant.getNano());
    }
}
