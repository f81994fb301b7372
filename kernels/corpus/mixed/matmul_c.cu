// op: matmul
// dtypes: f32, f16, bf16
// launch: matmul<<<dim3((N + 15) / 16, (M + 7) / 8), dim3(16, 8)>>>(a, b, out, M, N, K)

__global__ void matmul(const scalar_t* __restrict__ a, const scalar_t* __restrict__ b,
                       scalar_t* __restrict__ c, int m, int n, int k) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || col >= n) return;
  float acc = c[row * n + col];
  for (int i = 0; i < k; ++i) acc = fmaf(float(a[row * k + i]), float(b[i * n + col]), acc);
  c[row * n + col] = scalar_t(acc);
}
