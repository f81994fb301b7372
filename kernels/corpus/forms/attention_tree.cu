// op: attention
// dtypes: f32, f16, bf16
// scratch: float att[M * N]
// launch: query_key<<<(M * N + 63) / 64, 64>>>(att, q, k, M, N, D)
// launch: softmax_in_place<<<M, 32>>>(att, N)
// launch: weigh_values<<<(M * D + 63) / 64, 64>>>(out, att, v, M, N, D)

__global__ void query_key(float* att, const scalar_t* q, const scalar_t* k, int M, int N, int D) {
  const int idx = blockIdx.x * blockDim.x + threadIdx.x;
  if (idx >= M * N) return;
  float val = 0.0f;
  for (int i = 0; i < D; i++) val = fmaf(q[idx / N * D + i], k[idx % N * D + i], val);
  att[idx] = val / sqrtf(D);
}

template <typename Combine>
__device__ float reduce(float val, Combine combine) {
  __shared__ float slots[32];
  slots[threadIdx.x] = val;
  __syncthreads();
  for (int half = 16; half > 0; half /= 2) {
    if (threadIdx.x < half) slots[threadIdx.x] = combine(slots[threadIdx.x], slots[threadIdx.x + half]);
    __syncthreads();
  }
  val = slots[0];
  __syncthreads();
  return val;
}

__global__ void softmax_in_place(float* att, int N) {
  float* row = att + blockIdx.x * N;
  float maxval = -INFINITY;
  for (int j = threadIdx.x; j < N; j += 32) maxval = fmaxf(maxval, row[j]);
  maxval = reduce(maxval, [](float a, float b) { return fmaxf(a, b); });
  float sumval = 0.0f;
  for (int j = threadIdx.x; j < N; j += 32) sumval += row[j] = expf(row[j] - maxval);
  sumval = reduce(sumval, [](float a, float b) { return a + b; });
  for (int j = threadIdx.x; j < N; j += 32) row[j] /= sumval;
}

__global__ void weigh_values(scalar_t* out, const float* att, const scalar_t* v, int M, int N, int D) {
  const int idx = blockIdx.x * blockDim.x + threadIdx.x;
  if (idx >= M * D) return;
  float val = 0.0f;
  for (int j = 0; j < N; j++) val = fmaf(att[idx / D * N + j], v[j * D + idx % D], val);
  out[idx] = val;
}
