package io.sluice.analysis.scan;

import java.util.List;
import java.util.function.IntFunction;

/** One thread's share of an analysis. */
public interface Scan {
    void add(Rows rows);

    /**
     * What has been counted. An engine that counts elsewhere adds its counts here, under the cell numbers that the
     * analysis describes.
     */
    Tally tally();

    /** @param labels the text of each of the {@link Rows#keys} */
    Totals totals(IntFunction<List<String>> labels);
}
