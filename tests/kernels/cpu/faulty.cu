#define TID threadIdx.x

__global__ void read_past_end(KERNEL_ARGUMENTS) {
  out[TID] = in[TID + 1];
}
__global__ void write_before_start(KERNEL_ARGUMENTS) {
  out[int(TID) - 1] = 1;
}
__device__ float widen(__half value) {
  return value;
}
__global__ void pass_element_past_end(KERNEL_ARGUMENTS) {
  out[TID] = widen(reinterpret_cast<__half*>(in)[2 * n]);
}
__global__ void copy_past_end(KERNEL_ARGUMENTS) {
  if (TID == 0) memcpy(out + 1, in, n * sizeof(float));
}
__global__ void overrun_shared(KERNEL_ARGUMENTS) {
  __shared__ float first[32], second[32];
  first[TID] = second[0];
}
__global__ void overrun_dynamic(KERNEL_ARGUMENTS) {
  extern __shared__ float s[];
  s[TID] = 1;
}
__global__ void overrun_local(KERNEL_ARGUMENTS) {
  float local[60];
  for (int i = 0; i < n; ++i) local[i] = in[i];
  out[TID] = local[TID % 8];
}
__global__ void follow_null(KERNEL_ARGUMENTS) {
  *(n > 0 ? nullptr : out) = 1;
}
__device__ int descend(int depth) {
  return depth < 0 ? 0 : descend(depth + 1) + 1;
}
__global__ void recurse(KERNEL_ARGUMENTS) {
  out[0] = descend(0);
}
__global__ void misalign(KERNEL_ARGUMENTS) {
  if (TID == 0) *reinterpret_cast<float4*>(out) = *reinterpret_cast<float4*>(in + 2);
}

__global__ void skip_barrier(KERNEL_ARGUMENTS) {
  __shared__ float s[64];
  s[TID] = in[TID];
  out[TID] = s[TID ^ 32];
}
__global__ void reuse_without_barrier(KERNEL_ARGUMENTS) {
  __shared__ float s[64];
  s[TID] = in[TID];
  __syncthreads();
  const float mirrored = s[63 - TID];
  s[TID] = mirrored;
}
__global__ void sync_only_warp(KERNEL_ARGUMENTS) {
  out[TID] = in[TID] + 1;
  __syncwarp();
  in[TID] = out[TID ^ 32];
}
__global__ void add_across_blocks(KERNEL_ARGUMENTS) {
  if (TID == 0) out[0] += 1;
}
__global__ void store_different_values(KERNEL_ARGUMENTS) {
  out[0] = TID;
}
__global__ void read_sum_early(KERNEL_ARGUMENTS) {
  atomicAdd(out, 1.0f);
  if (TID == 63) out[1] = out[0];
}
__global__ void publish_without_fence(KERNEL_ARGUMENTS) {
  if (TID != 0) return;
  out[blockIdx.x] = 1;
  if (atomicAdd(out + 2, 1.0f) == 1) out[3] = out[0] + out[1];
}

__global__ void diverge_at_barrier(KERNEL_ARGUMENTS) {
  if (TID < 32) __syncthreads();
  __syncthreads();
}
__global__ void diverge_at_shuffle(KERNEL_ARGUMENTS) {
  if (TID < 8) out[TID] = __shfl_down_sync(~0u, 1, 1);
  __syncthreads();
}
__global__ void loop_on_memory(KERNEL_ARGUMENTS) {
  while (in[0] < n) out[TID] += 1;
}
__global__ void loop_on_nothing(KERNEL_ARGUMENTS) {
  while (true) {
  }
}
__global__ void wait_for_later_block(KERNEL_ARGUMENTS) {
  if (TID == 0) atomicAdd(out, 1.0f);
  while (*static_cast<volatile float*>(out) < gridDim.x) {
  }
}

extern "C" int open(const char*, int, ...);
__global__ void open_file(KERNEL_ARGUMENTS) {
  out[TID] = open("/dev/null", 0);
}
__global__ void leave(KERNEL_ARGUMENTS) {
  exit(0);
}
__global__ void fail_assert(KERNEL_ARGUMENTS) {
  assert(TID < 9);
}
__global__ void read_unset_memory(KERNEL_ARGUMENTS) {
  __shared__ float s;
  if (TID == 0) out[blockIdx.x] = s, s = 1;
}
