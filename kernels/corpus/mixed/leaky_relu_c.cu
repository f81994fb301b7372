// op: leaky_relu
// dtypes: f32, f16, bf16
// launch: leaky_relu<<<(B * S * H + 2047) / 2048, 128>>>(input, out, B * S * H)

constexpr int kWidth = 16 / sizeof(scalar_t);

struct alignas(16) Pack {
  scalar_t v[kWidth];
};

__device__ scalar_t activate(float v) {
  return scalar_t(v < 0.0f ? v * 0.1f : v);
}

__global__ void leaky_relu(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  const int first = blockIdx.x * blockDim.x + threadIdx.x;
  const int packs = n / kWidth;
  for (int p = first; p < packs; p += gridDim.x * blockDim.x) {
    Pack pack = reinterpret_cast<const Pack*>(x)[p];
#pragma unroll
    for (int j = 0; j < kWidth; ++j) pack.v[j] = activate(pack.v[j]);
    reinterpret_cast<Pack*>(y)[p] = pack;
  }
  const int tail = packs * kWidth + first;
  if (tail < n) y[tail] = activate(x[tail]);
}
