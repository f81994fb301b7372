// op: attention
// dtypes: f32, f16, bf16
// launch: attention<<<M, 32, N * sizeof(float)>>>(q, k, v, out, N, D)

__device__ float warp_max(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v = fmaxf(v, __shfl_xor_sync(0xffffffff, v, offset));
  return v;
}

__device__ float warp_sum(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffff, v, offset);
  return v;
}

__global__ void attention(const scalar_t* __restrict__ q, const scalar_t* __restrict__ k,
                          const scalar_t* __restrict__ v, scalar_t* __restrict__ o, int n, int d) {
  extern __shared__ float scores[];
  q += blockIdx.x * d;
  float top = -INFINITY;
  for (int j = threadIdx.x; j < n; j += 32) {
    float dot = 0.0f;
    for (int c = 0; c < d; ++c) dot += float(q[c]) * float(k[j * d + c]);
    scores[j] = dot;
    top = fmaxf(top, scores[j]);
  }
  top = warp_max(top);
  float sum = 0.0f;
  for (int j = threadIdx.x; j < n; j += 32) sum += scores[j] = expf(scores[j] - top);
  sum = warp_sum(sum);
  __syncwarp();
  for (int c = threadIdx.x; c < d; c += 32) {
    float acc = 0.0f;
    for (int j = 0; j < n; ++j) acc += scores[j] * float(v[j * d + c]);
    o[blockIdx.x * d + c] = scalar_t(acc / sum);
  }
}
