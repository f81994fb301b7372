// op: rmsnorm
// dtypes: f32
// requires: H % 2 == 0
// launch: rmsnorm<<<B * S, 64>>>(input, out, H)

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
  float sum = 0.0f;
  for (int p = threadIdx.x; p < n / 4; p += blockDim.x) {
    const float4 v = reinterpret_cast<const float4*>(x)[p];
    sum += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
  }
  for (int i = n / 4 * 4 + threadIdx.x; i < n; i += blockDim.x) sum += x[i] * x[i];
  const float scale = rsqrtf(block_sum(sum) / n + 1e-5f);
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = x[i] * scale;
}
