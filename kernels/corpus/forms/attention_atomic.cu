// op: attention
// dtypes: f32, f16, bf16
// launch: sdpa<<<M, 32, (N + 2 * D) * sizeof(float)>>>(q, k, v, out, N, D)

__global__ void sdpa(const scalar_t* query, const scalar_t* key, const scalar_t* value, scalar_t* result,
                     int seq_len, int head_dim) {
  extern __shared__ float sram[];
  __shared__ float denominator;
  float* logits = sram;
  float* scaled_query = &sram[seq_len];
  float* numerator = &sram[seq_len + head_dim];

  for (int e = threadIdx.x; e < head_dim; e += blockDim.x) {
    scaled_query[e] = float(query[blockIdx.x * head_dim + e]) * rsqrtf(head_dim);
    numerator[e] = 0.f;
  }
  if (threadIdx.x == 0) denominator = 0.f;
  __syncthreads();

  float peak = -INFINITY;
  for (int t = threadIdx.x; t < seq_len; t += blockDim.x) {
    float logit = 0.f;
    for (int e = 0; e < head_dim; ++e) logit += scaled_query[e] * float(key[t * head_dim + e]);
    logits[t] = logit;
    peak = fmaxf(peak, logit);
  }
  for (int mask = 1; mask < warpSize; mask *= 2) peak = fmaxf(peak, __shfl_xor_sync(0xffffffff, peak, mask));

  for (int t = threadIdx.x; t < seq_len; t += blockDim.x) {
    const float weight = __expf(logits[t] - peak);
    atomicAdd(&denominator, weight);
    for (int e = 0; e < head_dim; ++e) atomicAdd(&numerator[e], weight * float(value[t * head_dim + e]));
  }
  __syncthreads();

  for (int e = threadIdx.x; e < head_dim; e += blockDim.x)
    result[blockIdx.x * head_dim + e] = __fdividef(numerator[e], denominator);
}
