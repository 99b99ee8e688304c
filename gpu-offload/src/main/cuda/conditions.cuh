// Runs the conditions that Program.java compiles. The program starts with where each condition does.
#pragma once

#include "block.cuh"

enum Operation { END, OPEN, OR, CLOSE, TIMES, CODES };

constexpr int FILTER = 0;
constexpr int CONDITIONS = 1;
constexpr int MAX_OPEN = 3;

DEVICE int code(const Column &column, int row) {
    if (column.width == 1) {
        return column.data[row];
    }
    int code = 0;
    for (int i = 0; i < column.width; i++) {
        code |= column.data[row * column.width + i] << 8 * i;
    }
    return code;
}

DEVICE u32 within(const Block &block, u32 rows, i64 since, i64 until) {
    const Segment &segment = block.segment;
    i64 first = segment.firstTick;
    i64 last = first + segment.lastOffset;
    if (since <= first && until > last) {
        return rows;
    }
    if (since > last || until <= first) {
        return 0;
    }
    i64 from = since > first ? since - first : 0;
    i64 to = until > last ? segment.lastOffset : until - 1 - first;
    return block.where(rows, [&](int row) {
        i64 offset = segment.offset(row);
        return offset >= from && offset <= to;
    });
}

// The operands: the column, where its table of truths is, whether the few codes are the rejected ones, their number
// (negative for too many), and the codes.
DEVICE u32 accepted(const Block &block, u32 rows, Global<i64> operands) {
    Column column = block.column((int)operands[0]);
    int few = (int)operands[3];
    int planes = (int)column.planeCount;
    if (few < 0 || planes < 0) {
        Global<u8> truths = block.job.program.from<u8>(operands[1]);
        return block.where(rows, [&](int row) { return truths[code(column, row)] != 0; });
    }
    u32 found = 0;
    for (int i = 0; rows && i < few; i++) {
        int wanted = (int)operands[4 + i];
        u32 equal = wanted >> planes ? 0 : rows;
#pragma unroll
        for (int bit = 0; bit < 10; bit++) {
            if (bit < planes) {
                equal &= column.planes[bit * block.segment.words() + block.word] ^ ((wanted >> bit & 1) - 1);
            }
        }
        found |= equal;
    }
    return operands[2] ? rows & ~found : found;
}

// Each operation narrows the rows. Between OPEN and CLOSE, each alternative gets those that none before it took. The
// stack of open brackets moves as a whole, which keeps it in registers.
DEVICE u32 meeting(const Block &block, int condition, u32 rows) {
    Global<i64> program = block.job.program;
    u32 offered[MAX_OPEN] = {}, taken[MAX_OPEN] = {};
    for (int at = (int)program[condition], operation; (operation = (int)program[at++]) != END;) {
        if (operation == CODES) {
            rows = accepted(block, rows, program.from<i64>(at));
            at += 4 + max((int)program[at + 3], 0);
        } else if (operation == TIMES) {
            rows = within(block, rows, program[at], program[at + 1]);
            at += 2;
        } else if (operation == OPEN) {
            for (int i = MAX_OPEN - 1; i > 0; i--) {
                offered[i] = offered[i - 1];
                taken[i] = taken[i - 1];
            }
            offered[0] = rows;
            taken[0] = 0;
        } else if (operation == OR) {
            taken[0] |= rows;
            rows = offered[0] & ~taken[0];
        } else {
            rows |= taken[0];
            for (int i = 1; i < MAX_OPEN; i++) {
                offered[i - 1] = offered[i];
                taken[i - 1] = taken[i];
            }
        }
    }
    return rows;
}

DEVICE u32 kept(const Block &block) { return meeting(block, FILTER, block.read(block.segment.alive)); }
DEVICE u32 inSpan(const Block &block, u32 rows) { return within(block, rows, block.job.since, block.job.until); }
