// op: softmax
// dtypes: f32, f16, bf16
// launch: softmax<<<(B * S + 3) / 4, dim3(32, 4)>>>(input, out, B * S, H)

__device__ float warp_max(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v = fmaxf(v, __shfl_xor_sync(0xffffffff, v, offset));
  return v;
}

__device__ float warp_sum(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffff, v, offset);
  return v;
}

__global__ void softmax(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int rows, int n) {
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  x += row * n;
  y += row * n;
  float top = -FLT_MAX;
  float sum = 0.0f;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    const float v = x[i];
    const float next = fmaxf(top, v);
    sum = sum * expf(top - next) + expf(v - next);
    top = next;
  }
  const float row_top = warp_max(top);
  const float row_sum = warp_sum(sum * expf(top - row_top));
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = scalar_t(expf(float(x[i]) - row_top) / row_sum);
}
