// op: attention
// dtypes: f32, f16, bf16
// launch: attention<<<M, 64, N * sizeof(float)>>>(q, k, v, out, N, D)

__device__ float warp_max(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v = fmaxf(v, __shfl_xor_sync(0xffffffff, v, offset));
  return v;
}

__device__ float block_max(float v) {
  __shared__ float partial[32];
  const int lane = threadIdx.x % 32;
  v = warp_max(v);
  if (lane == 0) partial[threadIdx.x / 32] = v;
  __syncthreads();
  return warp_max(lane < blockDim.x / 32 ? partial[lane] : -INFINITY);
}

__device__ float warp_sum(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffff, v, offset);
  return v;
}

__device__ float block_sum(float v) {
  __shared__ float partial[32];
  const int lane = threadIdx.x % 32;
  v = warp_sum(v);
  if (lane == 0) partial[threadIdx.x / 32] = v;
  __syncthreads();
  v = lane < blockDim.x / 32 ? partial[lane] : 0.0f;
  __syncthreads();
  return warp_sum(v);
}

__global__ void attention(const scalar_t* __restrict__ q, const scalar_t* __restrict__ k,
                          const scalar_t* __restrict__ v, scalar_t* __restrict__ o, int n, int d) {
  extern __shared__ float scores[];
  q += blockIdx.x * d;
  o += blockIdx.x * d;
  const float scale = rsqrtf(float(d));
  float top = -INFINITY;
  for (int j = threadIdx.x; j < n; j += blockDim.x) {
    float dot = 0.0f;
    for (int c = 0; c < d; ++c) dot += float(q[c]) * float(k[j * d + c]);
    scores[j] = dot * scale;
    top = fmaxf(top, scores[j]);
  }
  top = block_max(top);
  float sum = 0.0f;
  for (int j = threadIdx.x; j < n; j += blockDim.x) {
    scores[j] = expf(scores[j] - top);
    sum += scores[j];
  }
  sum = block_sum(sum);
  for (int c = threadIdx.x; c < d; c += blockDim.x) {
    float acc = 0.0f;
    for (int j = 0; j < n; ++j) acc += scores[j] * float(v[j * d + c]);
    o[c] = scalar_t(acc / sum);
  }
}
