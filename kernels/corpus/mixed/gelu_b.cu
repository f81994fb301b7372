// op: gelu
// dtypes: f32, f16, bf16
// launch: gelu<<<B * S, 64>>>(input, out, H)

constexpr int kWidth = 16 / sizeof(scalar_t);

struct alignas(16) Pack {
  scalar_t v[kWidth];
};

__device__ scalar_t activate(float v) {
  return scalar_t(0.5f * v * (1.0f + tanhf(0.7978845608f * v * (1.0f + 0.044715f * v * v))));
}

__global__ void gelu(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  x += blockIdx.x * n;
  y += blockIdx.x * n;
  const int packs = n / kWidth;
  for (int p = threadIdx.x; p < packs; p += blockDim.x) {
    Pack pack = reinterpret_cast<const Pack*>(x)[p];
#pragma unroll
    for (int j = 0; j < kWidth; ++j) pack.v[j] = activate(pack.v[j]);
    reinterpret_cast<Pack*>(y)[p] = pack;
  }
  for (int i = packs * kWidth + threadIdx.x; i < n; i += blockDim.x) y[i] = activate(x[i]);
}
