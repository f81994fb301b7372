// op: matmul
// dtypes: f32, f16, bf16
// launch: sgemm_naive<<<dim3((M + 7) / 8, (N + 7) / 8), dim3(8, 8)>>>(M, N, K, a, b, out)

__global__ void sgemm_naive(int M, int N, int K, const scalar_t* A, const scalar_t* B, scalar_t* C) {
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < M && y < N) {
    float tmp = 0.0;
    for (int i = 0; i < K; ++i) {
      tmp += (float)A[x * K + i] * (float)B[i * N + y];
    }
    C[x * N + y] = tmp;
  }
}
