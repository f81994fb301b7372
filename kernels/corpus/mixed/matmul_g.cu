// op: matmul
// dtypes: f32, f16, bf16
// launch: matmul<<<dim3((N + 7) / 8, (M + 7) / 8), dim3(8, 8)>>>(a, b, out, M, N, K)

constexpr int kTile = 8;

__global__ void matmul(const scalar_t* __restrict__ a, const scalar_t* __restrict__ b,
                       scalar_t* __restrict__ c, int m, int n, int k) {
  __shared__ float left[kTile][kTile];
  __shared__ float right[kTile][kTile];
  const int row = blockIdx.y * kTile + threadIdx.y;
  const int col = blockIdx.x * kTile + threadIdx.x;
  float acc = 0.0f;
  for (int base = 0; base < k; base += kTile) {
    const int a_col = base + threadIdx.x;
    const int b_row = base + threadIdx.y;
    left[threadIdx.y][threadIdx.x] = a_col < k ? float(a[row * k + a_col]) : 0.0f;
    right[threadIdx.y][threadIdx.x] = b_row < k && col < n ? float(b[b_row * n + col]) : 0.0f;
    __syncthreads();
    for (int i = 0; i < kTile; ++i) acc += left[threadIdx.y][i] * right[i][threadIdx.x];
    __syncthreads();
  }
  if (row < m && col < n) c[row * n + col] = scalar_t(acc);
}
