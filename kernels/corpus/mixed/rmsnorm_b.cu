// op: rmsnorm
// dtypes: f32, f16, bf16
// launch: rmsnorm<<<B * S, 128>>>(input, out, H)

__device__ float warp_sum(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffff, v, offset);
  return v;
}

__global__ void rmsnorm(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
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
  if (threadIdx.x == 0) scale = rsqrtf((partial[0] + partial[1] + partial[2] + partial[3]) / n + 1e-5f);
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = scalar_t(float(x[i]) * scale);
}
