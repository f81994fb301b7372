// op: l2norm
// dtypes: f32, f16, bf16
// launch: l2norm<<<(B * S + 1) / 2, dim3(32, 2)>>>(input, out, B * S, H)

__device__ float warp_sum(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffff, v, offset);
  return v;
}

__global__ void l2norm(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int rows, int n) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  x += row * n;
  y += row * n;
  float sum = 0.0f;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    const float v = x[i];
    sum += v * v;
  }
  sum = warp_sum(sum);
  if (sum == 0.0f) return;
  const float scale = rsqrtf(sum + 1e-12f);
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = scalar_t(float(x[i]) * scale);
}
