// op: matmul
// dtypes: f32, f16, bf16
// launch: matmul<<<dim3((N + 15) / 16, (M + 15) / 16), dim3(16, 16)>>>(a, b, out, M, N, K)

constexpr int kTile = 16;

__global__ void matmul(const scalar_t* __restrict__ a, const scalar_t* __restrict__ b,
                       scalar_t* __restrict__ c, int m, int n, int k) {
  __shared__ float a_tile[kTile][kTile];
  __shared__ float b_tile[kTile][kTile];
  const int tx = threadIdx.x;
  const int ty = threadIdx.y;
  const int row = blockIdx.y * kTile + ty;
  const int col = blockIdx.x * kTile + tx;
  float acc = 0.0f;
  for (int base = 0; base < k; base += kTile) {
    a_tile[ty][tx] = row < m && base + tx < k ? float(a[row * k + base + tx]) : 0.0f;
    b_tile[ty][tx] = base + ty < k && col < n ? float(b[(base + ty) * n + col]) : 0.0f;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kTile; ++i) acc += a_tile[ty][i] * b_tile[i][tx];
    __syncthreads();
  }
  if (row < m && col < n) c[row * n + col] = scalar_t(acc);
}
