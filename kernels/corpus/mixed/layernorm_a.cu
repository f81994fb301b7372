// op: layernorm
// dtypes: f32, f16, bf16
// launch: layernorm<<<B * S, 128>>>(input, out, H)

__device__ float warp_sum(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffff, v, offset);
  return v;
}

__device__ float block_sum(float v) {
  __shared__ float partial[4];
  v = warp_sum(v);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = v;
  __syncthreads();
  return partial[0] + partial[1] + partial[2] + partial[3];
}

__global__ void layernorm(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  x += blockIdx.x * n;
  y += blockIdx.x * n;
  float sum = 0.0f;
  for (int i = threadIdx.x; i < n; i += blockDim.x) sum += float(x[i]);
  const float mean = block_sum(sum) / n;
  float squares = 0.0f;
  for (int i = threadIdx.x; i < n; i += blockDim.x) squares += (float(x[i]) - mean) * (float(x[i]) - mean);
  const float scale = rsqrtf(block_sum(squares) / n + 1e-5f);
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = scalar_t((float(x[i]) - mean) * scale);
}
