// op: matmul
// dtypes: f32, f16, bf16
// launch: dot_products<scalar_t, 4><<<dim3((N + 7) / 8, M), 32>>>(a, b, out, N, K)

template <typename T, int LANES>
__global__ void dot_products(const T* A, const T* B, T* C, int N, int K) {
  const int col = (blockIdx.x * blockDim.x + threadIdx.x) / LANES;
  const unsigned active = __ballot_sync(0xffffffff, col < N);
  if (col >= N) return;
  float sum = 0.0f;
  for (int k = threadIdx.x % LANES; k < K; k += LANES)
    sum += float(A[blockIdx.y * K + k]) * float(B[k * N + col]);
  for (int delta = LANES / 2; delta > 0; delta /= 2) sum += __shfl_down_sync(active, sum, delta, LANES);
  if (threadIdx.x % LANES == 0) C[blockIdx.y * N + col] = T(sum);
}
