// op: matmul
// dtypes: f32
// zeroed: out
// launch: matmul<<<dim3((N + 31) / 32, (M + 3) / 4, (K + 31) / 32), dim3(32, 4)>>>(a, b, out, M, N, K)

constexpr int kSlice = 32;

__global__ void matmul(const scalar_t* __restrict__ a, const scalar_t* __restrict__ b,
                       scalar_t* __restrict__ c, int m, int n, int k) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || col >= n) return;
  const int begin = blockIdx.z * kSlice;
  float acc = 0.0f;
  for (int i = begin; i < min(begin + kSlice, k); ++i) acc += a[row * k + i] * b[i * n + col];
  c[row * n + col] += acc;
}
