// op: attention
// dtypes: f32, f16, bf16
// launch: flash_attention<<<(M + 1) / 2, dim3(32, 2), 2 * D * sizeof(float)>>>(q, k, v, out, M, N, D)

__device__ float warp_max(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v = fmaxf(v, __shfl_xor_sync(0xffffffff, v, offset));
  return v;
}

__device__ float warp_sum(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffff, v, offset);
  return v;
}

__global__ void flash_attention(const scalar_t* __restrict__ q, const scalar_t* __restrict__ k,
                                const scalar_t* __restrict__ v, scalar_t* __restrict__ o, int m, int n,
                                int d) {
  extern __shared__ float accumulators[];
  __shared__ float tiles[2][32];
  const int lane = threadIdx.x;
  const int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= m) return;
  q += row * d;
  float* acc = accumulators + threadIdx.y * d;
  float* weights = tiles[threadIdx.y];
  for (int c = lane; c < d; c += 32) acc[c] = 0.0f;
  const float scale = rsqrtf(float(d));
  float top = -FLT_MAX;
  float sum = 0.0f;
  for (int base = 0; base < n; base += 32) {
    const int j = base + lane;
    float score = -INFINITY;
    if (j < n) {
      float dot = 0.0f;
      for (int c = 0; c < d; ++c) dot += float(q[c]) * float(k[j * d + c]);
      score = dot * scale;
    }
    const float next = fmaxf(top, warp_max(score));
    const float rescale = expf(top - next);
    top = next;
    weights[lane] = expf(score - top);
    sum = sum * rescale + warp_sum(weights[lane]);
    __syncwarp();
    const int keys = min(32, n - base);
    for (int c = lane; c < d; c += 32) {
      float value = acc[c] * rescale;
      for (int t = 0; t < keys; ++t) value += weights[t] * float(v[(base + t) * d + c]);
      acc[c] = value;
    }
    __syncwarp();
  }
  for (int c = lane; c < d; c += 32) o[row * d + c] = scalar_t(acc[c] / sum);
}
