// op: attention
// dtypes: f32, f16, bf16
// launch: flash_attention<<<M, 32, D * sizeof(float)>>>(q, k, v, out, N, D)

__device__ float warp_max(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v = fmaxf(v, __shfl_xor_sync(0xffffffff, v, offset));
  return v;
}

__device__ float warp_sum(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffff, v, offset);
  return v;
}

__global__ void flash_attention(const scalar_t* __restrict__ q, const scalar_t* __restrict__ k,
                                const scalar_t* __restrict__ v, scalar_t* __restrict__ o, int n, int d) {
  extern __shared__ float acc[];
  __shared__ float weights[32];
  const int lane = threadIdx.x;
  q += blockIdx.x * d;
  for (int c = lane; c < d; c += 32) acc[c] = 0.0f;
  float top = -FLT_MAX;
  float sum = 0.0f;
  for (int base = 0; base < n; base += 32) {
    const int j = base + lane;
    float score = -INFINITY;
    if (j < n) {
      float dot = 0.0f;
      for (int c = 0; c < d; ++c) dot += float(q[c]) * float(k[j * d + c]);
      score = dot / sqrtf(float(d));
    }
    const float next = fmaxf(top, warp_max(score));
    const float decay = expf(top - next);
    top = next;
    weights[lane] = expf(score - top);
    sum = sum * decay + warp_sum(weights[lane]);
    __syncwarp();
    for (int c = lane; c < d; c += 32) {
      float value = 0.0f;
      for (int t = 0; t < min(32, n - base); ++t) value += weights[t] * float(v[(base + t) * d + c]);
      acc[c] += value;
    }
    __syncwarp();
  }
  for (int c = lane; c < d; c += 32) o[blockIdx.x * d + c] = scalar_t(acc[c] / sum);
}
