// op: softmax
// dtypes: f32, f16, bf16
// launch: softmax<<<(B * S + 1) / 2, dim3(32, 2)>>>(input, out, B * S, H)

__device__ float warp_max(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v = fmaxf(v, __shfl_xor_sync(0xffffffff, v, offset));
  return v;
}

__device__ float warp_sum(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffff, v, offset);
  return v;
}

__device__ float load(const scalar_t* x, int i, int n) {
  return i < n ? float(x[i]) : 0.0f;
}

__global__ void softmax(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int rows, int n) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  x += row * n;
  y += row * n;
  float top = -INFINITY;
  for (int base = 0; base < n; base += 32) top = fmaxf(top, load(x, base + threadIdx.x, n));
  top = warp_max(top);
  float sum = 0.0f;
  for (int base = 0; base < n; base += 32) sum += expf(load(x, base + threadIdx.x, n) - top);
  sum = warp_sum(sum);
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = scalar_t(expf(float(x[i]) - top) / sum);
}
