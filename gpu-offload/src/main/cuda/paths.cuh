// The edges of paths, in the cells that Paths.java describes. One pass over a segment marks its visits and their
// anchors, and a second walks from each anchor.
#pragma once

#include "conditions.cuh"

enum Direction { FORWARD, BACKWARD, BETWEEN };

struct Paths {
    Job job;
    Global<i64> nodeOfCode;
    i64 column, nodes, depth, gap, direction, collapse;
};

// The scratch space. Each user's first row counts as a start and a step even if it is not kept, which ends any walk.
struct alignas(16) Visits {
    u32 steps, starts, anchors, goals;
};

struct Walk {
    Global<Visits> visits;
    int words, row;
    Visits here;

    DEVICE bool at(u32 bits) const { return bits >> (row & 31) & 1; }

    DEVICE bool forward() {
        int word = row >> 5;
        u32 steps = here.steps & ~upTo(row);
        for (; !steps; steps = (here = visits[word]).steps) {
            if (++word == words) {
                return false;
            }
        }
        row = word * 32 + lowest(steps);
        return !at(here.starts);
    }

    DEVICE bool back() {
        if (at(here.starts)) {
            return false;
        }
        int word = row >> 5;
        u32 steps = here.steps & below(row);
        while (!steps) {
            steps = (here = visits[--word]).steps;
        }
        row = highest(steps, word, 0);
        return true;
    }

    // The edges up to the first goal; 0 if that takes more than the limit.
    DEVICE int toGoal(int limit) const {
        Walk ahead = *this;
        for (int edges = 1; edges <= limit && ahead.forward(); edges++) {
            if (ahead.at(ahead.here.goals)) {
                return edges;
            }
        }
        return 0;
    }
};

DEVICE int nodeOf(const Paths &paths, const Column &column, int row) { return (int)paths.nodeOfCode[code(column, row)]; }

DEVICE Visits markVisits(const Paths &paths, Block &block, const Column &column) {
    const Segment &segment = block.segment;
    Marks users = block.mark(block.read(segment.userEnds));
    Marks rows = block.mark(inSpan(block, kept(block)));
    u32 borders = users.bits << 1 | (users.before == block.word * 32 - 1);
    Marks starts = block.mark(borders | firsts(rows, users) | block.comparing(rows, [&](int previous, int row) {
        return segment.offset(row) - segment.offset(previous) > paths.gap;
    }));
    Visits visits = {rows.bits, starts.bits, 0, 0};
    if (paths.collapse) {
        visits.steps = block.comparing(rows, [&](int previous, int row) {
            return nodeOf(paths, column, previous) != nodeOf(paths, column, row);
        });
    }
    visits.steps |= starts.bits;
    Marks anchors = block.mark(meeting(block, CONDITIONS, rows.bits));
    // Shifted by a row, the starts are ends; one in the word's first row ends a visit of the words before.
    Marks ends = {starts.bits >> 1, (starts.bits & 1 ? block.word * 32 : starts.before) - 1};
    visits.anchors = firsts(anchors, ends);
    visits.goals = paths.direction == BETWEEN ? meeting(block, CONDITIONS + 1, rows.bits) : 0;
    return visits;
}

// Returns whether the path counts.
DEVICE bool countEdges(const Paths &paths, const Counts<SHARED_CELLS> &counts, const Column &column, Walk walk) {
    int most = (int)paths.depth - 1, nodes = (int)paths.nodes;
    int edges = paths.direction == BETWEEN ? walk.toGoal(most) : most;
    bool backward = paths.direction == BACKWARD;
    int from = nodeOf(paths, column, walk.row);
    for (int edge = 0; edge < edges && (backward ? walk.back() : walk.forward()); edge++) {
        int to = nodeOf(paths, column, walk.row);
        counts.add(1 + (backward ? to * nodes + from : from * nodes + to) * most + edge, 1);
        from = to;
    }
    return edges > 0 || paths.direction != BETWEEN;
}

DEVICE void runPaths(const Paths &paths) {
    __shared__ BlockMemory shared;
    __shared__ u32 cells[SHARED_CELLS];
    Counts<SHARED_CELLS> counts(paths.job, cells);
    Block block(paths.job, shared);
    Global<Visits> visits = block.scratch.from<Visits>(0);
    while (block.nextSegment()) {
        const Column &column = block.column((int)paths.column);
        while (block.nextBatch()) {
            Visits marked = markVisits(paths, block, column);
            if (block.inside()) {
                visits[block.word] = marked;
            }
        }
        __syncthreads();
        u32 counted = 0;
        Column nodes = column;
        for (int word = threadIdx.x, words = block.segment.words(); word < words; word += THREADS) {
            Visits own = visits[word];
            for (u32 left = own.anchors; left; left &= left - 1) {
                counted += countEdges(paths, counts, nodes, {visits, words, word * 32 + lowest(left), own});
            }
        }
        counts.add(0, counted);
    }
    counts.flush();
}
