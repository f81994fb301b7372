// op: matmul
// dtypes: f32, f16, bf16
// launch: matmul<<<dim3((N + 15) / 16, (M + 15) / 16), dim3(16, 16)>>>(a, b, out, M, N, K)

constexpr int kTile = 16;

__device__ float element(const scalar_t* matrix, int row, int col, int rows, int cols) {
  return row < rows && col < cols ? float(matrix[row * cols + col]) : 0.0f;
}

__global__ void matmul(const scalar_t* __restrict__ a, const scalar_t* __restrict__ b,
                       scalar_t* __restrict__ c, int m, int n, int k) {
  __shared__ float left[kTile][kTile];
  __shared__ float right[kTile][kTile + 1];
  const int row = blockIdx.y * kTile + threadIdx.y;
  const int col = blockIdx.x * kTile + threadIdx.x;
  float acc = 0.0f;
  for (int base = 0; base < k; base += kTile) {
    left[threadIdx.y][threadIdx.x] = element(a, row, base + threadIdx.x, m, k);
    right[threadIdx.y][threadIdx.x] = element(b, base + threadIdx.y, col, k, n);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kTile; ++i) acc = fmaf(left[threadIdx.y][i], right[i][threadIdx.x], acc);
  }
  if (row < m && col < n) c[row * n + col] = scalar_t(acc);
}
