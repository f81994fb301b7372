// op: rmsnorm
// dtypes: f32, f16, bf16
// launch: rmsnorm<<<(B * S + 1) / 2, dim3(32, 2)>>>(input, out, B * S, H)

__device__ float warp_sum(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffff, v, offset);
  return v;
}

__global__ void rmsnorm(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int rows, int n) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  x += row * n;
  y += row * n;
  scalar_t sum = 0.0f;
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum = fmaf(float(x[i]), float(x[i]), float(sum));
  const float scale = rsqrtf(warp_sum(sum) / n + 1e-5f);
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = scalar_t(float(x[i]) * scale);
}
