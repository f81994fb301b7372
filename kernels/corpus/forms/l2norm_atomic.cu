// op: l2norm
// dtypes: f32, f16, bf16
// scratch: float partials[B * S * 2]
// scratch: unsigned int tickets[B * S]
// scratch: float scales[B * S]
// zeroed: tickets
// launch: find_scales<<<dim3(2, B * S), 32>>>(input, partials, tickets, scales, H)
// launch: apply_scales<<<B * S, 64>>>(input, scales, out, H)

__global__ void find_scales(const scalar_t* x, volatile float* partials, unsigned int* tickets, float* scales,
                            int n) {
  const int row = blockIdx.y;
  float sum = 0.0f;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const float v = x[row * n + i];
    sum += v * v;
  }
  for (int lanes = 16; lanes > 0; lanes >>= 1) sum += __shfl_down_sync(0xffffffff, sum, lanes);
  if (threadIdx.x != 0) return;
  partials[row * gridDim.x + blockIdx.x] = sum;
  __threadfence();
  if (atomicInc(&tickets[row], gridDim.x) != gridDim.x - 1) return;
  __threadfence();
  float total = 0.0f;
  for (int part = 0; part < gridDim.x; ++part) total += partials[row * gridDim.x + part];
  scales[row] = rsqrtf(total + 1e-12f);
}

__global__ void apply_scales(const scalar_t* x, const float* scales, scalar_t* y, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    y[blockIdx.x * n + i] = float(x[blockIdx.x * n + i]) * scales[blockIdx.x];
}
