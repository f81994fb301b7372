// op: matmul
// dtypes: f32, f16, bf16
// launch: matmul<<<dim3((N + 31) / 32, (M + 3) / 4), dim3(32, 4)>>>(a, b, out, M, N, K)

__global__ void matmul(const scalar_t* __restrict__ a, const scalar_t* __restrict__ b,
                       scalar_t* __restrict__ c, int m, int n, int k) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || col >= n) return;
  float acc = 0.0f;
  for (int i = 0; i < k; ++i) acc = float(a[row * k + i]) * float(b[i * n + col]);
  c[row * n + col] = scalar_t(acc);
}
