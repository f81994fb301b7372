// op: rmsnorm
// dtypes: f32, f16, bf16
// launch: rmsnorm<<<B * S, 128>>>(input, out, H)

constexpr int kWidth = 16 / sizeof(scalar_t);

struct alignas(16) Pack {
  scalar_t v[kWidth];
};

__device__ float warp_sum(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffff, v, offset);
  return v;
}

__device__ float block_sum(float v) {
  __shared__ float partial[32];
  const int lane = threadIdx.x % 32;
  v = warp_sum(v);
  if (lane == 0) partial[threadIdx.x / 32] = v;
  __syncthreads();
  v = lane < blockDim.x / 32 ? partial[lane] : 0.0f;
  __syncthreads();
  return warp_sum(v);
}

__global__ void rmsnorm(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  x += blockIdx.x * n;
  y += blockIdx.x * n;
  const int packs = n % kWidth == 0 ? n / kWidth : 0;
  float sum = 0.0f;
  for (int p = threadIdx.x; p < packs; p += blockDim.x) {
    const Pack pack = reinterpret_cast<const Pack*>(x)[p];
#pragma unroll
    for (int j = 0; j < kWidth; ++j) sum += float(pack.v[j]) * float(pack.v[j]);
  }
  for (int i = packs * kWidth + threadIdx.x; i < n; i += blockDim.x) sum += float(x[i]) * float(x[i]);
  const float scale = rsqrtf(block_sum(sum) / n + 1e-5f);
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = scalar_t(float(x[i]) * scale);
}
