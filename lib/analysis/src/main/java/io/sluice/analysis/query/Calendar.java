package io.sluice.analysis.query;

import io.sluice.analysis.AnalysisException;
import io.sluice.analysis.scan.Buckets;
import io.sluice.analysis.scan.Span;
import java.math.BigInteger;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.stream.LongStream;

/** Relates a zone's dates to ticks of 10^-scale seconds since 1970. */
public record Calendar(ZoneRules zone, int scale) {
    /** The seconds that DateTime64 can count. */
    public static final Span SECONDS = new Span(-2_208_988_800L, 10_413_791_999L);

    private static final int HOUR_SECONDS = 3600;
    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendLiteral('T')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("[XXX]")
            .optionalEnd()
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    /** A week starts on Monday. */
    public enum Unit {
        HOUR,
        DAY,
        WEEK,
        MONTH
    }

    public static long ticksPerSecond(int scale) {
        return BigInteger.TEN.pow(scale).longValueExact();
    }

    /** The tick of a time that is written as ClickHouse writes it, unless a change of the clocks makes that ambiguous. */
    public OptionalLong plainTick(String text) {
        if (!text.matches("(19[89]|20\\d)\\d-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d)?")) {
            return OptionalLong.empty();
        }
        try {
            LocalDateTime local = LocalDateTime.from(TIME.parse(text.replace(' ', 'T')));
            return zone.getTransition(local) == null ? OptionalLong.of(tick(first(local), 0)) : OptionalLong.empty();
        } catch (DateTimeParseException e) {
            return OptionalLong.empty();
        }
    }

    /** The years 1900 to 2299, as far as the ticks reach. */
    public Span allTime() {
        return new Span(tick(SECONDS.since(), 0), tick(SECONDS.until(), 0));
    }

    Span span(Arguments arguments) {
        return new Span(
                arguments.has("since") ? tick("since", arguments.text("since")) : Long.MIN_VALUE,
                arguments.has("until") ? tick("until", arguments.text("until")) : Long.MAX_VALUE);
    }

    /** Those that cover the range; some one bucket if it is empty. */
    Buckets buckets(Unit unit, Span range) {
        boolean empty = range.since() >= range.until();
        long second = empty ? 0 : Math.floorDiv(range.since(), ticksPerSecond(scale));
        long last = empty ? 0 : Math.floorDiv(range.until() - 1, ticksPerSecond(scale));
        LongStream.Builder starts = LongStream.builder();
        long start = start(unit, second);
        for (; start <= last; start = next(unit, start)) {
            starts.add(tick(start, 0));
        }
        return Buckets.of(starts.add(tick(start, 0)).build().toArray());
    }

    /** The second at which the next bucket starts. */
    long next(Unit unit, long start) {
        LocalDate day = local(start).toLocalDate();
        if (unit == Unit.HOUR) {
            ZoneOffsetTransition change = zone.nextTransition(Instant.ofEpochSecond(start));
            long whole = start - intoHour(start) + HOUR_SECONDS;
            return change == null ? whole : Math.min(whole, change.toEpochSecond());
        }
        ChronoUnit length =
                unit == Unit.DAY ? ChronoUnit.DAYS : unit == Unit.WEEK ? ChronoUnit.WEEKS : ChronoUnit.MONTHS;
        return first(firstDay(unit, day).plus(1, length).atStartOfDay());
    }

    /** A change of the clocks also starts an hour. */
    private long start(Unit unit, long second) {
        if (unit == Unit.HOUR) {
            ZoneOffsetTransition change = zone.previousTransition(Instant.ofEpochSecond(second + 1));
            return Math.max(second - intoHour(second), change == null ? Long.MIN_VALUE : change.toEpochSecond());
        }
        return first(firstDay(unit, local(second).toLocalDate()).atStartOfDay());
    }

    private static LocalDate firstDay(Unit unit, LocalDate day) {
        return unit == Unit.WEEK ? day.with(DayOfWeek.MONDAY) : unit == Unit.MONTH ? day.withDayOfMonth(1) : day;
    }

    private long intoHour(long second) {
        return local(second).toLocalTime().toSecondOfDay() % HOUR_SECONDS;
    }

    private LocalDateTime local(long second) {
        return LocalDateTime.ofEpochSecond(second, 0, zone.getOffset(Instant.ofEpochSecond(second)));
    }

    /** The first second at which the clocks show this time or a later one. */
    private long first(LocalDateTime local) {
        ZoneOffsetTransition change = zone.getTransition(local);
        return change != null && change.isGap() ? change.toEpochSecond() : local.toEpochSecond(zone.getOffset(local));
    }

    private long tick(String argument, String text) {
        try {
            TemporalAccessor parsed = TIME.parse(text.strip().replace(' ', 'T'));
            LocalDateTime local = LocalDateTime.from(parsed);
            return tick(
                    parsed.isSupported(ChronoField.OFFSET_SECONDS)
                            ? local.toEpochSecond(ZoneOffset.from(parsed))
                            : first(local),
                    parsed.get(ChronoField.NANO_OF_SECOND));
        } catch (DateTimeParseException e) {
            throw new AnalysisException(argument
                    + " must be a quoted time such as '2026-03-02' or '2026-03-02 14:30:00', not '" + text + "'");
        }
    }

    /** Rounds up, and stops at the range of a long. */
    private long tick(long second, int nanos) {
        long perSecond = ticksPerSecond(scale);
        if (Math.abs(second) >= Long.MAX_VALUE / perSecond) {
            return second < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
        }
        return second * perSecond - Math.floorDiv(-nanos, ticksPerSecond(9 - scale));
    }
}
