// op: elu
// dtypes: f32, f16, bf16
// launch: elu<<<(B * S * H + 511) / 512, 128>>>(input, out, B * S * H)

constexpr int kItems = 4;

__global__ void elu(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  const int first = blockIdx.x * blockDim.x * kItems + threadIdx.x;
#pragma unroll
  for (int item = 0; item < kItems; ++item) {
    const int i = first + item * blockDim.x;
    if (i < n) {
      const float v = x[i];
      y[i] = scalar_t(v > 0.0f ? v : expm1f(v));
    }
  }
}
