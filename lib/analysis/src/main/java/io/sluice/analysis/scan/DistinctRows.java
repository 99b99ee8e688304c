package io.sluice.analysis.scan;

import java.util.Arrays;

/** Gives steps rows of one moment, no row to two of them: a bipartite matching, grown by augmenting paths. */
final class DistinctRows {
    private final long[][] steps;
    private final int[] rowOfStep;
    /** Many chains lead back through one moment, so each step remembers the last that it was asked about. */
    private final int[] askedRow;

    private final int[] answer;
    private int visited;

    DistinctRows(int count) {
        steps = new long[count][];
        rowOfStep = new int[count];
        askedRow = new int[count];
        answer = new int[count];
    }

    void setStep(int step, long[] rows) {
        steps[step] = rows;
        askedRow[step] = -1;
    }

    /** How many steps from this one back can each have a row of the moment that ends at {@code last}. */
    int longestRun(int step, long[] momentEnds, int last) {
        if (askedRow[step] != last) {
            int first = Bits.previous(momentEnds, last - 1) + 1;
            Arrays.fill(rowOfStep, -1);
            int next = step;
            for (visited = 0; next >= 0 && place(next, first, last); visited = 0) {
                next--;
            }
            askedRow[step] = last;
            answer[step] = step - next;
        }
        return answer[step];
    }

    private boolean place(int step, int first, int last) {
        visited |= 1 << step;
        for (int row = Bits.next(steps[step], first, last); row >= 0; row = Bits.next(steps[step], row + 1, last)) {
            int owner = rowOfStep.length - 1;
            while (owner >= 0 && rowOfStep[owner] != row) {
                owner--;
            }
            if (owner < 0 || ((visited >>> owner & 1) == 0 && place(owner, first, last))) {
                rowOfStep[step] = row;
                return true;
            }
        }
        return false;
    }
}
