// A test double of libcuda.so.1. A stream does its work only when it is waited for, so a buffer that is reused or read
// too early gives a wrong result. New memory holds junk, and a kernel's fault fails every call until the context ends.
#include "machine.h"

#include "kernels.cu"

#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <string>

namespace {
constexpr int INVALID_VALUE = 1, OUT_OF_MEMORY = 2, INVALID_CONTEXT = 201, INVALID_HANDLE = 400, NOT_FOUND = 500;
constexpr size_t MEMORY_BYTES = 1 << 30;

using Work = std::function<int()>;
using Stream = std::vector<Work>;
using Entry = std::function<std::function<void()>(void *)>;

std::mutex lock;
std::set<Stream *> streams;
std::map<uint64_t, size_t> pinned;
size_t usedBytes, peakBytes;
long contexts, generation, leaked, sticky, miscounts, overlaps;
thread_local long current;

struct Fault {
    std::string call;
    long skip;
    int code;
} fault;

template <class Arguments> Entry entry(void (*kernel)(Arguments)) {
    return [=](void *given) {
        Arguments copy = *static_cast<Arguments *>(given);
        return [=] { kernel(copy); };
    };
}

std::map<std::string, Entry> kernels = {{"funnel", entry(funnel)}, {"strictFunnel", entry(strictFunnel)},
                                        {"retention", entry(retention)}, {"paths", entry(paths)}, {"trend", entry(trend)}};

int call(const char *name, bool needsContext, Work work) {
    std::lock_guard<std::mutex> held(lock);
    if (needsContext && (!contexts || current != generation)) {
        return INVALID_CONTEXT;
    }
    if (fault.code && std::string(name).rfind(fault.call, 0) == 0 && fault.skip-- == 0) {
        int code = fault.code;
        fault.code = 0;
        sticky = code >= machine::ILLEGAL_ADDRESS ? code : sticky;
        return code;
    }
    return needsContext && sticky ? sticky : work();
}

uint64_t allocate(std::map<uint64_t, size_t> &kind, size_t bytes) {
    void *memory = memset(aligned_alloc(256, (bytes + 255) & ~255), 0xA5, bytes);
    kind[(uint64_t)memory] = bytes;
    return (uint64_t)memory;
}

int release(std::map<uint64_t, size_t> &kind, uint64_t address) {
    if (!kind.erase(address)) {
        return INVALID_VALUE;
    }
    free((void *)address);
    return 0;
}

bool isPinned(const void *start, size_t bytes) {
    auto next = pinned.upper_bound((uint64_t)start);
    return next != pinned.begin() && (--next, (uint64_t)start + bytes <= next->first + next->second);
}

int enqueue(Stream *stream, Work work) {
    if (!streams.count(stream)) {
        return INVALID_HANDLE;
    }
    stream->push_back(work);
    return 0;
}

int copy(Stream *stream, void *to, const void *from, uint64_t device, const void *host, size_t bytes) {
    return enqueue(stream, [=] {
        if (!machine::holds(device, device, bytes) || !isPinned(host, bytes)) {
            return machine::ILLEGAL_ADDRESS;
        }
        memcpy(to, from, bytes);
        if (to == host && miscounts) {
            ++*static_cast<uint64_t *>(to);
        }
        return 0;
    });
}
} // namespace

#define ANYWHERE(...) return call(__func__, false, [&]() -> int { __VA_ARGS__; return 0; })
#define IN_CONTEXT(...) return call(__func__, true, [&]() -> int { __VA_ARGS__; return 0; })

extern "C" {
// For the tests: after so many calls whose names start this way, the next one fails.
void doubleFail(const char *name, long skip, int code) { fault = {name, skip, code}; }
int doubleFaultIsPending() { return fault.code != 0; }
void doubleMiscount(int on) { miscounts = on; }
// Contexts still open, and what was not freed in those that ended in good health.
long doubleLeaks() { return leaked + contexts; }
long doublePeakBytes() { return peakBytes; }
// Launches queued while the other stream had work.
long doubleOverlaps() { return overlaps; }
void doubleReset() { fault = {}, peakBytes = usedBytes, leaked = miscounts = overlaps = 0; }

int cuInit(unsigned) { ANYWHERE(); }
int cuDeviceGet(int *device, int) { ANYWHERE(*device = 0); }
int cuDeviceGetName(char *name, int length, int) { ANYWHERE(strncpy(name, "test double", length)); }
int cuDeviceGetAttribute(int *value, int, int) { ANYWHERE(*value = 1); }
int cuCtxSetCurrent(long context) { ANYWHERE(current = context); }
int cuDevicePrimaryCtxRetain(long *context, int) { ANYWHERE(*context = contexts++ ? generation : ++generation); }

int cuDevicePrimaryCtxRelease_v2(int) {
    ANYWHERE(if (--contexts == 0) {
        leaked += sticky ? 0 : machine::allocations.size() + pinned.size() + streams.size();
        for (auto *kind : {&machine::allocations, &pinned}) {
            while (!kind->empty()) {
                release(*kind, kind->begin()->first);
            }
        }
        streams.clear();
        sticky = usedBytes = 0;
    });
}

int cuModuleLoadData(void **module, const char *ptx) {
    IN_CONTEXT(*module = &kernels; for (auto &kernel : kernels) {
        if (!strstr(ptx, (".entry " + kernel.first + "(").c_str())) {
            return NOT_FOUND;
        }
    });
}

int cuModuleGetFunction(Entry **function, void *, const char *name) {
    IN_CONTEXT(if (!kernels.count(name)) return NOT_FOUND; *function = &kernels[name]);
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Entry *, int, size_t) { IN_CONTEXT(*blocks = 2); }
int cuMemGetInfo_v2(size_t *free, size_t *total) { IN_CONTEXT(*free = MEMORY_BYTES - usedBytes, *total = MEMORY_BYTES); }

int cuMemAlloc_v2(uint64_t *address, size_t bytes) {
    IN_CONTEXT(if (!bytes) return INVALID_VALUE; if (usedBytes + bytes > MEMORY_BYTES) return OUT_OF_MEMORY;
               peakBytes = max(peakBytes, usedBytes += bytes); *address = allocate(machine::allocations, bytes));
}

int cuMemFree_v2(uint64_t address) {
    IN_CONTEXT(usedBytes -= machine::allocations.count(address) ? machine::allocations[address] : 0;
               return release(machine::allocations, address));
}

int cuMemHostAlloc(uint64_t *address, size_t bytes, unsigned) { IN_CONTEXT(*address = allocate(pinned, bytes)); }
int cuMemFreeHost(uint64_t address) { IN_CONTEXT(return release(pinned, address)); }
int cuStreamCreate(Stream **stream, unsigned) { IN_CONTEXT(streams.insert(*stream = new Stream)); }
int cuStreamDestroy_v2(Stream *stream) { IN_CONTEXT(if (!streams.erase(stream)) return INVALID_HANDLE; delete stream); }

int cuStreamSynchronize(Stream *stream) {
    IN_CONTEXT(if (!streams.count(stream)) return INVALID_HANDLE;
               for (Work &work : *stream) { sticky = sticky ? sticky : work(); } stream->clear(); return sticky);
}

int cuMemcpyHtoDAsync_v2(uint64_t to, const void *from, size_t bytes, Stream *stream) {
    IN_CONTEXT(return copy(stream, (void *)to, from, to, from, bytes));
}

int cuMemcpyDtoHAsync_v2(void *to, uint64_t from, size_t bytes, Stream *stream) {
    IN_CONTEXT(return copy(stream, to, (void *)from, from, to, bytes));
}

int cuMemsetD8Async(uint64_t to, unsigned char value, size_t bytes, Stream *stream) {
    IN_CONTEXT(return enqueue(stream, [=] {
        return machine::holds(to, to, bytes) ? (memset((void *)to, value, bytes), 0) : machine::ILLEGAL_ADDRESS;
    }));
}

int cuLaunchKernel(Entry *function, unsigned blocks, unsigned, unsigned, unsigned size, unsigned, unsigned, unsigned,
                   Stream *stream, void **arguments, void **) {
    IN_CONTEXT(if (!blocks || size != THREADS) return INVALID_VALUE;
               for (Stream *other : streams) { overlaps += other != stream && !other->empty(); }
               auto body = (*function)(arguments[0]);
               return enqueue(stream, [=] { return machine::launch(blocks, size, body); }));
}
}
