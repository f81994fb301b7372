// Each kernel runs as 3 blocks of 64 threads with 256 bytes of dynamic shared memory and n = 192. It checks
// itself, or leaves the sum of `in` in out[0] if its name starts with `sum`.

#include <assert.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>

#include <cstdlib>
#include <cstring>
#include <cuda/std/limits>
#include <type_traits>

namespace cg = cooperative_groups;
#define TID threadIdx.x
#define GID (blockIdx.x * blockDim.x + threadIdx.x)
#define DYNAMIC(T, name) extern __shared__ __align__(sizeof(T)) T name[]
constexpr unsigned kAll = 0xffffffff;

__global__ void sum_by_tree(KERNEL_ARGUMENTS) {
  __shared__ alignas(16) float s[64], unused[2];
  s[TID] = __ldg(in + GID);
  for (int half = 32; half > 0; half /= 2) {
    __syncthreads();
    if (TID >= half) return;
    s[TID] += s[TID + half];
  }
  atomicAdd(out, s[0]);
}

template <class T>
__device__ __forceinline__ T* dynamic_memory() {
  DYNAMIC(unsigned char, bytes);
  return reinterpret_cast<T*>(bytes);
}
__global__ void sum_with_volatile_tail(KERNEL_ARGUMENTS) {
  volatile float* s = dynamic_memory<float>();
  s[TID] = in[GID];
  __syncthreads();
  if (TID < 32) {
#pragma unroll
    for (int half = 32; half > 0; half /= 2) s[TID] += s[TID + half];
  }
  if (TID == 0) atomicAdd(out, s[0]);
}

extern __shared__ float file_scope[];
__global__ void sum_with_divergent_volatile_tail(KERNEL_ARGUMENTS) {
  file_scope[TID] = in[GID];
  __syncthreads();
  volatile float* s = file_scope;
  for (int half = 32; half > 0; half /= 2)
    if (TID < half) s[TID] += s[TID + half];
  if (TID == 31) atomicAdd(out, s[0]);
}

__global__ void sum_with_syncwarp(KERNEL_ARGUMENTS) {
  extern __shared__ float rows[][32];
  const int lane = TID % warpSize, warp = TID / warpSize;
  rows[warp][lane] = in[GID];
  for (int half = 16; lane < 2 * half && half > 0; half /= 2) {
    __syncwarp(kAll >> (32 - 2 * half));
    if (lane < half) rows[warp][lane] += rows[warp][lane + half];
  }
  __syncthreads();
  if (TID == 0) atomicAdd(out, rows[0][0] + rows[1][0]);
}

__device__ unsigned finished = 0;
__device__ float partial[3];
__global__ void sum_in_last_block(KERNEL_ARGUMENTS) {
  __shared__ bool is_last;
  if (TID == 0) {
    for (int i = 0; i < 64; ++i) partial[blockIdx.x] += in[GID + i];
    __threadfence();
    is_last = atomicAdd(&finished, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && TID == 40) out[0] = partial[0] + partial[1] + partial[2];
}

__global__ void sum_under_spin_lock(KERNEL_ARGUMENTS) {
  int* lock = reinterpret_cast<int*>(out + 1);
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  out[0] += in[GID];
  __syncwarp(__activemask());
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void sum_by_compare_and_swap(KERNEL_ARGUMENTS) {
  int* word = reinterpret_cast<int*>(out);
  int old = *word, assumed;
  do {
    assumed = old;
    old = atomicCAS(word, assumed, __float_as_int(__int_as_float(assumed) + in[GID]));
  } while (old != assumed);
}

__global__ void sum_by_groups(KERNEL_ARGUMENTS) {
  const cg::thread_block block = cg::this_thread_block();
  const cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
  __shared__ float s[8];
  const float mine = in[cg::this_grid().thread_rank()];
  const float sum = cg::reduce(tile, mine, cg::plus<float>());
  assert(cg::exclusive_scan(tile, 1) == tile.thread_rank() && tile.ballot(TID % 8 == 2) == 4);
  if (tile.thread_rank() == 0) s[tile.meta_group_rank()] = sum;
  cg::sync(block);
  if (TID >= 8) return;
  const float total = cg::reduce(cg::coalesced_threads(), s[TID], cg::plus<float>());
  if (TID == 0) atomicAdd_system(out, total);
}

__global__ void sum_of_vectors(KERNEL_ARGUMENTS) {
  if (GID * 4 >= n) return;
  float four[4];
  *reinterpret_cast<float4*>(four) = reinterpret_cast<const float4*>(in)[GID];
  atomicAdd(out, [=] { return four[0] + four[1] + four[2] + four[3]; }());
}

__global__ void same_value_from_all(KERNEL_ARGUMENTS) {
  __shared__ float s;
  s = 2;
  __syncwarp();
  out[0] = s;
}

__global__ void neighbouring_bytes(KERNEL_ARGUMENTS) {
  reinterpret_cast<char*>(out)[GID] = 1;
}

__global__ void wait_for_another_warp(KERNEL_ARGUMENTS) {
  __shared__ volatile int flag;
  __shared__ int message;
  flag = 0;
  __syncthreads();
  if (TID == 63) message = 7, __threadfence_block(), flag = 1;
  while (flag == 0) {
  }
  assert(message == 7);
}

__device__ int turn;
__global__ void take_turns_through_casts(KERNEL_ARGUMENTS) {
  if (TID % 32 != 0) return;
  while (*(volatile int*)&turn != GID / 32) {
  }
  reinterpret_cast<volatile int*>(&turn)[0] = GID / 32 + 1;
}

__global__ void warp_operations(KERNEL_ARGUMENTS) {
  const int lane = TID % 32;
  assert(__shfl_sync(kAll, lane, 9, 8) == lane / 8 * 8 + 1);
  assert(__shfl_up_sync(kAll, double(lane), 3, 16) == (lane % 16 < 3 ? lane : lane - 3));
  assert(__shfl_down_sync(kAll, 1ll << lane, 2) == 1ll << (lane < 30 ? lane + 2 : lane));
  assert(float(__shfl_xor_sync(kAll, __half(lane), 5)) == (lane ^ 5));
  assert(__ballot_sync(kAll, lane < 3) == 7 && __any_sync(kAll, lane == 9) && !__all_sync(kAll, lane));
  assert(__match_any_sync(kAll, lane / 16) == 0xffffu << (lane & 16));
  assert(__reduce_add_sync(kAll, lane) == 496 && __reduce_min_sync(kAll, -lane) == -31);
  assert(__syncthreads_count(TID < 5) == 5 && __syncthreads_or(TID == 63) && !__syncthreads_and(TID));
  if (lane % 2 == 0) return;
  assert(__activemask() == 0xaaaaaaaa && __shfl_xor_sync(kAll, 1, 1) == 0);
}

__constant__ float kWeights[2] = {0.5f, 4};
__global__ void numbers(KERNEL_ARGUMENTS) {
  printf("%d\n", n);
  assert(__half_as_ushort(__float2half(1)) == 0x3c00 && __bfloat16_as_ushort(__float2bfloat16(1)) == 0x3f80);
  assert(__half2float(__float2half(2049)) == 2048 && __half2float(__float2half_ru(2049)) == 2050);
  assert(__hisinf(__float2half(65520)) == 1 && float(__float2half_rz(-1e9f)) == -65504);
  assert(__half_as_ushort(__float2half(0x1.8p-25f)) == 1 && float(__ushort_as_half(0x8001)) == -0x1p-24f);
  const float2 pair =
      __half22float2(__hfma2(__floats2half2_rn(1, 2), __float2half2_rn(3), make_half2(1, -1)));
  assert(pair.x == 4 && pair.y == 5 && __hmul(__nv_bfloat16(3), 0.5f) == __nv_bfloat16(1.5f));
  assert(max(1u, 2) == 2 && min(NAN, 1.0f) == 1 && std::abs(-2.5f) == 2.5f && abs(-2) == 2 && sqrt(4) == 2);
  assert(rsqrtf(kWeights[n % 2 + 1]) == 0.5f && __expf(0) == 1 && pow(2.0f, 3) == 8 && std::isinf(-INFINITY));
  assert(fabsf(erff(erfinvf(0.3f)) - 0.3f) < 1e-6f && __float2int_rn(2.5f) == 2 &&
         __float2int_rz(1e20f) == INT_MAX);
  assert(__popc(7) == 3 && __clz(1) == 31 && __brev(1) == 1u << 31 &&
         __byte_perm(0x0201, 0, 0x2201) == 0x0102);
  static_assert(std::is_trivial_v<__half2> && alignof(float4) == 16 && sizeof(float3) == 12);
  static_assert(cuda::std::numeric_limits<float>::max() == FLT_MAX);
  asm volatile("" ::: "memory");
}

__global__ void half_atomics(KERNEL_ARGUMENTS) {
  __shared__ __half count;
  if (TID == 0) count = 0;
  __syncthreads();
  atomicAdd(&count, __float2half(1));
  __syncthreads();
  assert(__half2int_rn(count) == 64);
}
