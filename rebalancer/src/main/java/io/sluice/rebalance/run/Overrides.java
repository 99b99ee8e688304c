package io.sluice.rebalance.run;

import io.sluice.core.protocol.Doubt;

/**
 * An operator's word on a move that has halted.
 *
 * @param force attach its rows, whatever has happened to the table meanwhile
 */
public record Overrides(boolean force, Doubt doubt) {
    public static final Overrides NONE = new Overrides(false, Doubt.UNKNOWN);
}
