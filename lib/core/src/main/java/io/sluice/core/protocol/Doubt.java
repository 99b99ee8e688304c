package io.sluice.core.protocol;

/** An operator's word on a partition whose move into the table was cut off, when merges have since hidden the outcome. */
public enum Doubt {
    UNKNOWN,
    ARRIVED,
    MISSING
}
