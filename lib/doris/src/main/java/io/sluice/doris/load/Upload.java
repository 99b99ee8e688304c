package io.sluice.doris.load;

import java.io.Serializable;

/**
 * One task's rows, in a transaction that is prepared. A task without rows has none.
 *
 * @param digest of the rows, in any order
 */
public record Upload(long transaction, String label, long rows, long bytes, long digest) implements Serializable {}
