package io.sluice.analysis.scan;

/** The ticks from {@code since} up to but not including {@code until}. */
public record Span(long since, long until) {
    public static final Span ALWAYS = new Span(Long.MIN_VALUE, Long.MAX_VALUE);

    public Span intersect(Span other) {
        return new Span(Math.max(since, other.since), Math.min(until, other.until));
    }

    public Span cover(Span other) {
        return new Span(Math.min(since, other.since), Math.max(until, other.until));
    }

    public boolean overlaps(Span other) {
        Span both = intersect(other);
        return both.since < both.until;
    }
}
