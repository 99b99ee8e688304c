// Retention and trends, which both count a user once in each bucket of time.
#pragma once

#include "conditions.cuh"

struct Retention {
    Job job;
    Buckets buckets;
    i64 periods, recurring, lastOnly;
};

struct Trend {
    Job job;
    Buckets buckets;
};

DEVICE int bucketOf(const Block &block, const Buckets &buckets, int row) {
    return buckets.of(block.segment.firstTick + block.segment.offset(row));
}

// Each user's first marked row in each bucket.
DEVICE u32 firstInBucket(const Block &block, const Buckets &buckets, Marks marks, Marks users) {
    const Segment &segment = block.segment;
    return firsts(marks, users) | block.comparing(marks, [&](int previous, int row) {
        return segment.firstTick + segment.offset(previous) < buckets.starts[bucketOf(block, buckets, row)];
    });
}

// The scratch space holds the Marks of the rows at which users entered a cohort. A return walks back along them.
DEVICE void runRetention(const Retention &retention) {
    __shared__ BlockMemory shared;
    __shared__ u32 cells[SHARED_CELLS];
    Counts<SHARED_CELLS> counts(retention.job, cells);
    Block block(retention.job, shared);
    const Buckets &buckets = retention.buckets;
    Global<Marks> cohorts = block.scratch.from<Marks>(0);
    int periods = (int)retention.periods;
    while (block.nextSegment()) {
        while (block.nextBatch()) {
            Marks users = block.mark(block.read(block.segment.userEnds));
            u32 rows = kept(block), entries = meeting(block, CONDITIONS, rows);
            entries = inSpan(block, retention.recurring ? entries : firsts(block.mark(entries), users));
            Marks entered = block.mark(
                retention.recurring ? firstInBucket(block, buckets, block.mark(entries), users) : entries);
            if (block.inside()) {
                cohorts[block.word] = entered;
            }
            for (u32 left = entered.bits; left; left &= left - 1) {
                counts.add(bucketOf(block, buckets, block.word * 32 + lowest(left)) * (periods + 1), 1);
            }
            Marks returns = block.mark(meeting(block, CONDITIONS + 1, rows & after(entered, users)));
            u32 left = retention.lastOnly ? toEnds(returns, users) : firstInBucket(block, buckets, returns, users);
            for (; left; left &= left - 1) {
                int row = returns.latest(block.word * 32 + lowest(left));
                int bucket = bucketOf(block, buckets, row);
                int userEnd = users.previous(block.word * 32 + lowest(left));
                for (int entry = entered.latest(block.word * 32 + lowest(left)); entry > userEnd;) {
                    int cohort = bucketOf(block, buckets, entry);
                    if (bucket - cohort > periods && !retention.lastOnly) {
                        break;
                    }
                    if (cohort < bucket) {
                        counts.add(cohort * (periods + 1) + min(bucket - cohort, periods), 1);
                    }
                    entry = retention.recurring ? Marks(cohorts[entry >> 5]).previous(entry) : -1;
                }
            }
        }
    }
    counts.flush();
}

// Each bucket has a cell for its events, and then one for its users.
DEVICE void runTrend(const Trend &trend) {
    __shared__ BlockMemory shared;
    __shared__ u32 cells[SHARED_CELLS];
    Counts<SHARED_CELLS> counts(trend.job, cells);
    Block block(trend.job, shared);
    while (block.nextSegment()) {
        while (block.nextBatch()) {
            Marks users = block.mark(block.read(block.segment.userEnds));
            Marks rows = block.mark(inSpan(block, kept(block)));
            u32 starts = firstInBucket(block, trend.buckets, rows, users);
            for (u32 left = rows.bits; left;) {
                int bit = lowest(left);
                u32 later = starts & ~upTo(bit);
                u32 run = left & (later - 1) & ~later;
                int bucket = bucketOf(block, trend.buckets, block.word * 32 + bit);
                counts.add(2 * bucket, __popc(run));
                if (starts >> bit & 1) {
                    counts.add(2 * bucket + 1, 1);
                }
                left &= ~run;
            }
        }
    }
    counts.flush();
}
