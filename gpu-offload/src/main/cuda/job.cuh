// What the host hands over. Every field has 64 bits; Job.java and Image.java write them in this order.
#pragma once

#include "device.cuh"

struct Column {
    Global<u8> data;
    i64 width;
    Global<u32> planes;
    i64 planeCount; // negative if the codes are too large for planes
};

// In the table, each is followed by the columns that the job reads.
struct Segment {
    i64 rows;
    i64 firstTick;
    i64 lastOffset;
    i64 wordsBefore; // of all segments before it in the table
    Global<u32> low, high, userEnds, momentEnds;
    Global<u32> alive;

    // Bitmaps are padded to 64 rows.
    DEVICE int words() const { return (int)((rows + 63) >> 6) * 2; }
    DEVICE i64 offset(int row) const { return high.address ? (i64)high[row] << 32 | low[row] : low[row]; }
};

// Buckets.java.
struct Buckets {
    Global<i64> starts, slots;
    i64 first, shift;

    DEVICE int of(i64 tick) const {
        int bucket = (int)slots[(tick - first) >> shift];
        while (tick >= starts[bucket + 1]) {
            bucket++;
        }
        return bucket;
    }
};

struct Job {
    Global<i64> segments; // the largest first
    i64 segmentCount, segmentFields;
    Global<u32> taken;
    Global<u8> scratch;
    i64 scratchPerWord;
    Global<i64> program;
    Global<u64> cells;
    i64 since, until;
};
