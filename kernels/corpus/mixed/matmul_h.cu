// op: matmul
// dtypes: f32, f16, bf16
// launch: matmul<<<dim3((N + 31) / 32, (M + 31) / 32), 64>>>(a, b, out, M, N, K)

constexpr int kTile = 32;
constexpr int kDepth = 8;
constexpr int kPatch = 4;
constexpr int kSide = kTile / kPatch;

__global__ void matmul(const scalar_t* __restrict__ a, const scalar_t* __restrict__ b,
                       scalar_t* __restrict__ c, int m, int n, int k) {
  __shared__ float a_tile[kDepth][kTile];
  __shared__ float b_tile[kDepth][kTile];
  const int top = blockIdx.y * kTile;
  const int left = blockIdx.x * kTile;
  const int down = threadIdx.x / kSide * kPatch;
  const int across = threadIdx.x % kSide * kPatch;
  float acc[kPatch][kPatch] = {};
  for (int base = 0; base < k; base += kDepth) {
    for (int e = threadIdx.x; e < kDepth * kTile; e += blockDim.x) {
      const int row = top + e / kDepth;
      const int a_depth = base + e % kDepth;
      a_tile[e % kDepth][e / kDepth] = row < m && a_depth < k ? float(a[row * k + a_depth]) : 0.0f;
      const int col = left + e % kTile;
      const int b_depth = base + e / kTile;
      b_tile[e / kTile][e % kTile] = col < n && b_depth < k ? float(b[b_depth * n + col]) : 0.0f;
    }
    __syncthreads();
#pragma unroll
    for (int d = 0; d < kDepth; ++d) {
      for (int i = 0; i < kPatch; ++i) {
        for (int j = 0; j < kPatch; ++j) acc[i][j] += a_tile[d][down + i] * b_tile[d][across + j];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < kPatch; ++i) {
    for (int j = 0; j < kPatch; ++j) {
      const int row = top + down + i;
      const int col = left + across + j;
      if (row < m && col < n) c[row * n + col] = scalar_t(acc[i][j]);
    }
  }
}
