// What the kernels need of the machine. The tests' driver defines the same names for the host.
#pragma once

typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

constexpr int THREADS = 256;
constexpr int WARPS = THREADS / 32;
constexpr u32 ALL = ~0u;

#define DEVICE __device__ __forceinline__

#ifdef __CUDACC__
template <class T> DEVICE T *checked(u64 base, i64 index) {
    T *element = reinterpret_cast<T *>(base) + index;
    __builtin_assume(__isGlobal(element));
    return element;
}
#endif

// An array in device memory. The host writes it as one 64-bit field, and the tests' driver checks each index.
template <class T> struct Global {
    u64 address;

    DEVICE T &operator[](i64 index) const { return *checked<T>(address, index); }
    template <class U> DEVICE Global<U> from(i64 index) const { return {address + index * sizeof(T)}; }
};

DEVICE int lane() { return threadIdx.x & 31; }
DEVICE int lowest(u32 bits) { return __ffs(bits) - 1; }
DEVICE u32 below(int row) { return ~(ALL << (row & 31)); }
DEVICE u32 upTo(int row) { return ALL >> (~row & 31); }

// The row of a word's highest bit, or else the given one.
DEVICE int highest(u32 bits, int word, int otherwise) { return bits ? word * 32 + 31 - __clz(bits) : otherwise; }
