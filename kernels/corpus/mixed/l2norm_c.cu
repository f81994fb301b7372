// op: l2norm
// dtypes: f32, f16, bf16
// launch: l2norm<<<B * S, 128>>>(input, out, H)

__device__ float warp_sum(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffff, v, offset);
  return v;
}

__global__ void l2norm(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  __shared__ float partial[4];
  __shared__ float scale;
  x += blockIdx.x * n;
  y += blockIdx.x * n;
  float sum = 0.0f;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    const float v = x[i];
    sum += v * v;
  }
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 4) {
    float total = partial[threadIdx.x];
    for (int step = 2; step > 0; step /= 2) total += __shfl_xor_sync(0xffffffff, total, step);
    if (threadIdx.x == 0) scale = rsqrtf(total + 1e-12f);
  }
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = scalar_t(float(x[i]) * scale);
}
