// A GPU for the host: enough of CUDA C++ to compile the kernels with an ordinary compiler. Each thread of a block is a
// coroutine. A warp runs on until a barrier holds it, so a missing barrier gives a wrong result here too.
#pragma once

#include <algorithm>
#include <csetjmp>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <map>
#include <ucontext.h>
#include <vector>

#define __device__
#define __global__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static // one block runs at a time

using std::max;
using std::min;

struct Index {
    unsigned x;
};
static Index threadIdx, blockIdx, gridDim;

namespace machine {
constexpr int ILLEGAL_ADDRESS = 700, MISALIGNED_ADDRESS = 716, LAUNCH_FAILED = 719;
constexpr int MAX_THREADS = 1024, STACK_BYTES = 64 << 10;

// The size of each allocation, by its address.
static std::map<uint64_t, size_t> allocations;

struct Thread {
    jmp_buf resume;
    enum { READY, AT_WARP, AT_BLOCK, DONE } state;
    uint32_t offered;
};
static Thread threads[MAX_THREADS];
static uint32_t exchanged[32];
static jmp_buf scheduler;
static std::function<void()> kernel;
static int failure;

[[noreturn]] static void fail(int code, const char *why) {
    fprintf(stderr, "block %u, thread %u: %s\n", blockIdx.x, threadIdx.x, why);
    failure = code;
    _longjmp(scheduler, 1);
}

// Whether the range lies in the allocation that holds the base.
static bool holds(uint64_t base, uint64_t address, size_t bytes) {
    auto next = allocations.upper_bound(base);
    if (next == allocations.begin()) {
        return false;
    }
    auto [start, size] = *--next;
    return base <= start + size && address >= start && address + bytes <= start + size;
}

static void wait(decltype(Thread::state) state) {
    Thread &own = threads[threadIdx.x];
    own.state = state;
    if (!_setjmp(own.resume)) {
        _longjmp(scheduler, 1);
    }
}

static const uint32_t *exchange(unsigned mask, uint32_t value) {
    if (mask != ~0u) {
        fail(LAUNCH_FAILED, "only whole warps are modelled");
    }
    threads[threadIdx.x].offered = value;
    wait(Thread::AT_WARP);
    return exchanged;
}

static void begin() {
    wait(Thread::READY);
    kernel();
    wait(Thread::DONE);
}

static void create(unsigned thread) {
    static std::vector<char> stacks[MAX_THREADS];
    stacks[thread].resize(STACK_BYTES);
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {stacks[thread].data(), 0, STACK_BYTES};
    makecontext(&context, begin, 0);
    threadIdx.x = thread;
    if (!_setjmp(scheduler)) {
        setcontext(&context);
    }
}

static void resume(unsigned thread) {
    threadIdx.x = thread;
    if (!_setjmp(scheduler)) {
        _longjmp(threads[thread].resume, 1);
    }
}

// Whether these threads all wait at the same kind of place. A real device would hang or misbehave if not.
static bool together(Thread *first, unsigned count) {
    if (!failure && !std::all_of(first, first + count, [&](Thread &other) { return other.state == first->state; })) {
        fprintf(stderr, "block %u: its threads have parted at a barrier\n", blockIdx.x);
        failure = LAUNCH_FAILED;
    }
    return !failure;
}

static void runWarp(unsigned warp) {
    Thread *lanes = threads + 32 * warp;
    do {
        for (unsigned lane = 0; lane < 32; lane++) {
            exchanged[lane] = lanes[lane].offered;
        }
        for (unsigned lane = 0; lane < 32 && !failure; lane++) {
            resume(32 * warp + (warp % 2 ? 31 - lane : lane));
        }
    } while (together(lanes, 32) && lanes->state == Thread::AT_WARP);
}

// Returns 0 or an error. The warps' order changes at every barrier.
static int launch(unsigned blocks, unsigned size, std::function<void()> body) {
    static unsigned turn;
    kernel = body;
    failure = 0;
    gridDim.x = blocks;
    for (blockIdx.x = blocks; blockIdx.x-- > 0 && !failure;) {
        for (unsigned thread = 0; thread < size; thread++) {
            create(thread);
        }
        do {
            turn = turn * 1103515245 + 12345;
            for (unsigned i = 0, warps = size / 32; i < warps && !failure; i++) {
                runWarp((i ^ turn >> 16) % warps);
            }
        } while (together(threads, size) && threads->state == Thread::AT_BLOCK);
    }
    return failure;
}
} // namespace machine

template <class T> T *checked(unsigned long long base, long long index) {
    uint64_t address = base + index * sizeof(T);
    if (!machine::holds(base, address, sizeof(T))) {
        machine::fail(machine::ILLEGAL_ADDRESS, "an access out of bounds");
    }
    if (address % alignof(T)) {
        machine::fail(machine::MISALIGNED_ADDRESS, "a misaligned access");
    }
    return reinterpret_cast<T *>(address);
}

inline void __syncthreads() { machine::wait(machine::Thread::AT_BLOCK); }

inline unsigned __ballot_sync(unsigned mask, bool vote) {
    const uint32_t *votes = machine::exchange(mask, vote);
    unsigned lanes = 0;
    for (int lane = 0; lane < 32; lane++) {
        lanes |= votes[lane] << lane;
    }
    return lanes;
}

template <class T> T __shfl_sync(unsigned mask, T value, int lane) {
    static_assert(sizeof(T) == 4);
    return machine::exchange(mask, value)[lane & 31];
}

template <class T> T atomicAdd(T *target, T value) { return (*target += value) - value; }

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __ffs(unsigned bits) { return __builtin_ffs(bits); }
inline int __clz(unsigned bits) { return bits ? __builtin_clz(bits) : 32; }
