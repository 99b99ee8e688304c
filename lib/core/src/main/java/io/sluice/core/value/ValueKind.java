package io.sluice.core.value;

/** What a source can hand to a {@link ValueWriter}. Every writer takes text. */
public enum ValueKind {
    INTEGER,
    FLOAT,
    DECIMAL,
    BOOLEAN,
    DATE,
    /** A point in time. */
    INSTANT,
    /** A date and a time of day, without a zone. */
    LOCAL_TIME,
    TEXT,
    ARRAY,
    MAP,
    TUPLE
}
