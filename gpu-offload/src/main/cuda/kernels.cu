// The entry points. After a change to any of these files, run ./compile to bring the shipped PTX up to date.
#include "calendar.cuh"
#include "funnel.cuh"
#include "paths.cuh"

#define KERNEL(blocks) extern "C" __global__ void __launch_bounds__(THREADS, blocks)

KERNEL(4) funnel(const __grid_constant__ Funnel arguments) { runFunnel<false>(arguments); }
KERNEL(3) strictFunnel(const __grid_constant__ Funnel arguments) { runFunnel<true>(arguments); }
KERNEL(4) retention(const __grid_constant__ Retention arguments) { runRetention(arguments); }
KERNEL(4) paths(const __grid_constant__ Paths arguments) { runPaths(arguments); }
KERNEL(4) trend(const __grid_constant__ Trend arguments) { runTrend(arguments); }
