// A block takes one segment at a time and walks it in batches, with a thread for each word of 32 rows. Work therefore
// follows the rows and not the users, however many events one of them has. All threads must make each call together.
#pragma once

#include "job.cuh"

constexpr int SHARED_CELLS = 4096;
constexpr int RELAYS = 6 * 32;

struct BlockMemory {
    int handed[2][WARPS + 1];
    int carried[RELAYS];
    int next;
    Segment segment;
};

// A word of a bitmap, and the last row that is set in any word before it, or -1.
struct alignas(8) Marks {
    u32 bits;
    int before;

    DEVICE int latest(int row) const { return highest(bits & upTo(row), row >> 5, before); }
    DEVICE int previous(int row) const { return highest(bits & below(row), row >> 5, before); }
};

struct Block {
    const Job &job;
    BlockMemory &shared;
    const Segment &segment;
    int index = -1;
    int word = 0;
    int relays = 0;
    int turn = 0;
    Global<u8> scratch;

    // Its first segment is its largest, so the scratch space of that one serves for all.
    DEVICE Block(const Job &job, BlockMemory &shared) : job(job), shared(shared), segment(shared.segment) {
        scratch = job.scratch.from<u8>(described(blockIdx.x)[0].wordsBefore * job.scratchPerWord);
    }

    DEVICE Global<Segment> described(int at) const { return job.segments.from<Segment>(at * job.segmentFields); }
    DEVICE const Column &column(int slot) const { return described(index).from<Column>(1)[slot]; }

    DEVICE bool nextSegment() {
        __syncthreads();
        if (threadIdx.x == 0) {
            shared.next = index < 0 ? blockIdx.x : gridDim.x + atomicAdd(&job.taken[0], 1u);
            if (shared.next < job.segmentCount) {
                shared.segment = described(shared.next)[0];
            }
        }
        __syncthreads();
        index = shared.next;
        word = (int)threadIdx.x - THREADS;
        return index < job.segmentCount;
    }

    DEVICE bool nextBatch() {
        word += THREADS;
        relays = 0;
        return word - (int)threadIdx.x < segment.words();
    }

    DEVICE bool inside() const { return word < segment.words(); }
    DEVICE u32 read(Global<u32> bitmap) const { return inside() ? bitmap[word] : 0; }

    // One barrier. Every batch must mark the same bitmaps in the same order, since each call continues its own.
    DEVICE Marks mark(u32 bits) {
        int *handed = shared.handed[turn ^= 1];
        int warp = threadIdx.x >> 5;
        int own = highest(bits, word, -1);
        u32 lanes = __ballot_sync(ALL, bits != 0);
        int earlier = highest(lanes & below(lane()), 0, -1);
        int before = __shfl_sync(ALL, own, earlier & 31);
        if (lane() == highest(lanes, 0, 0)) {
            handed[warp + 1] = own;
        }
        if (threadIdx.x == 0) {
            handed[0] = word == 0 ? -1 : shared.carried[relays];
        }
        __syncthreads();
        int last = lane() <= WARPS ? handed[lane()] : -1;
        u32 warps = __ballot_sync(ALL, last >= 0);
        int beforeWarp = __shfl_sync(ALL, last, highest(warps & upTo(warp), 0, 0));
        if (warp == 0) {
            last = __shfl_sync(ALL, last, highest(warps, 0, 0));
            if (lane() == 0) {
                shared.carried[relays] = last;
            }
        }
        relays++;
        return {bits, earlier < 0 ? beforeWarp : before};
    }

    // The marked rows that pass a test of a row and the marked row before it, which is the row itself for the first.
    // The warp takes its words in turn with a lane for each row, so that it reads a column in whole lines.
    template <class Test> DEVICE u32 comparing(Marks marks, Test test) const {
        return eachRow(marks.bits, [&](int owner, u32 bits, int row) {
            int previous = Marks{bits, __shfl_sync(ALL, marks.before, owner)}.previous(row);
            return (bits >> lane() & 1) && test(previous < 0 ? row : previous, row);
        });
    }

    template <class Test> DEVICE u32 where(u32 candidates, Test test) const {
        return eachRow(candidates, [&](int, u32 bits, int row) { return (bits >> lane() & 1) && test(row); });
    }

    template <class Test> DEVICE u32 eachRow(u32 candidates, Test test) const {
        u32 found = 0;
        if (__ballot_sync(ALL, candidates != 0)) {
#pragma unroll 4
            for (int owner = 0; owner < 32; owner++) {
                int row = (word - lane() + owner) * 32 + lane();
                u32 passed = __ballot_sync(ALL, test(owner, __shfl_sync(ALL, candidates, owner), row));
                found = owner == lane() ? passed : found;
            }
        }
        return found;
    }
};

// Bits.after: the rows that follow a marked row of their own run, as the carries of an addition.
DEVICE u32 after(Marks marks, Marks ends) {
    u32 inner = ~ends.bits;
    u32 set = marks.bits & inner;
    return (inner + set + (marks.before > ends.before)) ^ inner ^ set;
}

DEVICE u32 firsts(Marks marks, Marks ends) { return marks.bits & ~after(marks, ends); }
DEVICE u32 toEnds(Marks marks, Marks ends) { return (marks.bits | after(marks, ends)) & ends.bits; }

// The result. A block counts the first cells in shared memory, and adds them to the job's when it ends.
template <int CELLS> struct Counts {
    const Job &job;
    u32 (&cells)[CELLS];

    DEVICE Counts(const Job &job, u32 (&cells)[CELLS]) : job(job), cells(cells) {
        for (int cell = threadIdx.x; cell < CELLS; cell += THREADS) {
            cells[cell] = 0;
        }
    }

    DEVICE void add(int cell, u32 count) const {
        if (cell >= CELLS) {
            atomicAdd(&job.cells[cell], (u64)count);
        } else if (atomicAdd(&cells[cell], count) > ~count) {
            atomicAdd(&job.cells[cell], 1ull << 32);
        }
    }

    DEVICE void flush() const {
        for (int cell = threadIdx.x; cell < CELLS; cell += THREADS) {
            if (cells[cell]) {
                atomicAdd(&job.cells[cell], (u64)cells[cell]);
            }
        }
    }
};
