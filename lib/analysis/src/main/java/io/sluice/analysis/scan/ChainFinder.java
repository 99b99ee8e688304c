package io.sluice.analysis.scan;

/** Finds the chain that counts for each user who enters a funnel. */
interface ChainFinder {
    interface Sink {
        /** @param row a kept row of the user */
        void accept(int row, Chain chain);
    }

    /** @param entries the rows with which a chain may start */
    void find(Rows rows, long[] entries, Sink sink);
}
