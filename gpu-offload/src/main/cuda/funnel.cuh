// windowFunnel in every mode. WindowFunnel.java explains the method; here a batch goes through all steps before the
// next batch starts, so that most bitmaps never leave the registers.
#pragma once

#include "conditions.cuh"

constexpr int MAX_STEPS = 32;

struct Funnel {
    Job job;
    i64 steps, window, order, deduplication, increase, once, reentry;
};

// The scratch space, for each step and word: its Marks, and in a strict funnel two bitmaps and a byte for each row.
struct StepScratch {
    const Block &block;
    int steps;

    template <class T> DEVICE Global<T> array(int bytesBefore, int step, int perWord = 1) const {
        i64 words = block.segment.words();
        return block.scratch.from<T>(bytesBefore * steps * words).template from<T>(step * words * perWord);
    }

    DEVICE Global<Marks> reached(int step) const { return array<Marks>(0, step); }
    DEVICE Global<u32> arrivals(int step) const { return array<u32>(8, step); }
    DEVICE Global<u32> meeting(int step) const { return array<u32>(12, step); }
    DEVICE Global<u8> filled(int step) const { return array<u8>(16, step, 32); }
    DEVICE int latest(int step, int row) const {
        Marks marks = reached(step)[row >> 5];
        return marks.latest(row);
    }
};

// DistinctRows.java, with a queue in place of the recursion: how many steps from this one back can each have a row of
// their own among those from first to last.
__device__ int longestRun(const StepScratch &scratch, int step, int first, int last) {
    int rowOfStep[MAX_STEPS];
    u8 wantedBy[MAX_STEPS];
    for (int root = step; root >= 0; root--) {
        int asking = root, vacant = -1;
        for (u32 seen = 1u << root, waiting = seen; waiting && vacant < 0;) {
            asking = lowest(waiting);
            waiting &= waiting - 1;
            for (int word = first >> 5; word <= last >> 5 && vacant < 0; word++) {
                u32 rows = scratch.meeting(asking)[word];
                rows &= (word == first >> 5 ? ~below(first) : ALL) & (word == last >> 5 ? upTo(last) : ALL);
                for (; rows && vacant < 0; rows &= rows - 1) {
                    int row = word * 32 + lowest(rows), owner = step;
                    while (owner > root && rowOfStep[owner] != row) {
                        owner--;
                    }
                    if (owner == root) {
                        vacant = row;
                    } else if (!(seen >> owner & 1)) {
                        seen |= 1u << owner;
                        waiting |= 1u << owner;
                        wantedBy[owner] = asking;
                    }
                }
            }
        }
        if (vacant < 0) {
            return step - root;
        }
        for (; asking != root; asking = wantedBy[asking]) {
            int given = rowOfStep[asking];
            rowOfStep[asking] = vacant;
            vacant = given;
        }
        rowOfStep[root] = vacant;
    }
    return step + 1;
}

// Where the latest chain into this moment starts, with no row used twice; -1 if there is none.
DEVICE int distinctStart(const StepScratch &scratch, int step, int row, int filled, int userStart) {
    scratch.filled(step)[row] = filled;
    for (int left = step - filled; left >= 0; left -= left ? scratch.filled(left)[row] : 1) {
        row = row > userStart ? scratch.latest(left, row - 1) : -1;
        if (row < userStart) {
            return -1;
        }
    }
    return row;
}

// Those of the candidate moments whose chain started within the window.
template <bool STRICT>
DEVICE u32 inTime(const Funnel &funnel, const StepScratch &scratch, int step, u32 candidates, Marks earlier,
                  Marks users, Marks moments) {
    const Block &block = scratch.block;
    u32 reached = 0;
    for (; candidates; candidates &= candidates - 1) {
        int row = block.word * 32 + lowest(candidates), start;
        i64 offset = block.segment.offset(row);
        if (STRICT && funnel.once) {
            int first = moments.previous(row) + 1;
            int filled = funnel.increase || first == row ? 1 : longestRun(scratch, step, first, row);
            start = distinctStart(scratch, step, row, filled, users.previous(row) + 1);
        } else {
            start = earlier.latest(row);
            for (int left = step - 2; left >= 0; left--) {
                start = scratch.latest(left, start);
            }
        }
        if (start >= 0 && offset - block.segment.offset(start) <= funnel.window) {
            reached |= 1u << (row & 31);
        }
    }
    return reached;
}

template <int CELLS> DEVICE void countUsers(const Counts<CELLS> &counts, int step, u32 arrivals) {
    if (arrivals) {
        counts.add(step * 32 + lane(), __popc(arrivals)); // a cell for each lane, so that none waits for another
    }
}

template <bool STRICT> DEVICE void runFunnel(const Funnel &funnel) {
    __shared__ BlockMemory shared;
    __shared__ u32 cells[MAX_STEPS * 32];
    Counts<MAX_STEPS * 32> counts(funnel.job, cells);
    Block block(funnel.job, shared);
    StepScratch scratch{block, (int)funnel.steps};
    while (block.nextSegment()) {
        while (block.nextBatch()) {
            Marks users = block.mark(block.read(block.segment.userEnds));
            Marks moments = block.mark(block.read(block.segment.momentEnds));
            u32 rows = kept(block), stepless = rows, stops = 0, started = 0, afterStart = 0, open = 0;
            Marks earlier = {};
            for (int step = 0; step < scratch.steps; step++) {
                u32 meets = meeting(block, CONDITIONS + step, rows);
                meets = step == 0 ? inSpan(block, meets) : meets;
                if (STRICT && block.inside()) {
                    scratch.meeting(step)[block.word] = meets;
                }
                Marks marks = block.mark(meets);
                u32 met = toEnds(marks, moments);
                u32 candidates = met & open & ~(funnel.increase && !funnel.once ? earlier.bits : 0);
                Marks reached = block.mark(
                    step == 0 ? met : inTime<STRICT>(funnel, scratch, step, candidates, earlier, users, moments));
                if (block.inside() && (STRICT || step + 2 < scratch.steps)) {
                    scratch.reached(step)[block.word] = reached;
                }
                u32 later = after(reached, users);
                if (!STRICT) {
                    countUsers(counts, step, reached.bits & ~later);
                } else {
                    if (block.inside()) {
                        scratch.arrivals(step)[block.word] = reached.bits & ~later & ~stops;
                    }
                    stepless &= ~meets;
                    afterStart = step == 0 ? later : afterStart;
                    started = step == 0 ? later | reached.bits : started;
                    if (step > 0 && funnel.deduplication) {
                        u32 twice = toEnds(block.mark(meets & after(marks, moments)), moments);
                        stops |= (met & later) | (twice & reached.bits);
                    }
                    if (step > 1 && funnel.order && !funnel.reentry) {
                        stops |= met & started & ~open;
                    }
                }
                earlier = reached;
                open = later | reached.bits;
            }
            if (STRICT) {
                u32 strays = funnel.order ? toEnds(block.mark(stepless), moments) & afterStart : 0;
                u32 unread = strays | after(block.mark(stops | strays), users);
                for (int step = 0; step < scratch.steps; step++) {
                    countUsers(counts, step, block.read(scratch.arrivals(step)) & ~unread);
                }
            }
        }
    }
    counts.flush();
}
