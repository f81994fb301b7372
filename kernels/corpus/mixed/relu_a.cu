// op: relu
// dtypes: f32, f16, bf16
// launch: relu<<<(B * S * H + 511) / 512, 128>>>(input, out, B * S * H)

constexpr int kWidth = 16 / sizeof(scalar_t);

struct alignas(16) Pack {
  scalar_t v[kWidth];
};

__device__ scalar_t activate(float v) {
  return scalar_t(fmaxf(v, 0.0f));
}

__global__ void relu(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * kWidth;
  if (first < n) {
    Pack pack = *reinterpret_cast<const Pack*>(x + first);
#pragma unroll
    for (int j = 0; j < kWidth; ++j) pack.v[j] = activate(pack.v[j]);
    *reinterpret_cast<Pack*>(y + first) = pack;
  } else {
    for (int i = first; i < n; ++i) y[i] = activate(x[i]);
  }
}
