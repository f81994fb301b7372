// op: l2norm
// dtypes: f32, f16, bf16
// scratch: float sums[B * S]
// zeroed: sums
// launch: sum_squares<<<B * S, 128>>>(input, sums, H)
// launch: normalize<<<B * S, 128>>>(input, out, sums, H)

__device__ float warp_sum(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffff, v, offset);
  return v;
}

__global__ void sum_squares(const scalar_t* __restrict__ x, float* sums, int n) {
  x += blockIdx.x * n;
  float sum = 0.0f;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    const float v = x[i];
    sum += v * v;
  }
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) sums[blockIdx.x] += sum;
}

__global__ void normalize(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, const float* sums,
                          int n) {
  x += blockIdx.x * n;
  y += blockIdx.x * n;
  const float scale = rsqrtf(sums[blockIdx.x] + 1e-12f);
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = scalar_t(float(x[i]) * scale);
}
