// op: leaky_relu
// dtypes: f32, f16, bf16
// launch: leaky_relu<<<(B * S * H + kTile - 1) / kTile, kThreads>>>(input, out, B * S * H)

constexpr int kThreads = 128;
constexpr int kWidth = 16 / sizeof(scalar_t);
constexpr int kTile = kThreads * kWidth;

struct alignas(16) Pack {
  scalar_t v[kWidth];
};

__device__ scalar_t activate(float v) {
  return scalar_t(v > 0.0f ? v : 0.01f * v);
}

__global__ void leaky_relu(scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  const int p = blockIdx.x * kThreads + threadIdx.x;
  const int packs = n / kWidth;
  if (p < packs) {
    Pack& pack = reinterpret_cast<Pack*>(x)[p];
#pragma unroll
    for (int j = 0; j < kWidth; ++j) pack.v[j] = activate(pack.v[j]);
    reinterpret_cast<Pack*>(y)[p] = pack;
  } else if (p == packs) {
#pragma unroll 1
    for (int i = packs * kWidth; i < n; ++i) y[i] = activate(x[i]);
  }
}
