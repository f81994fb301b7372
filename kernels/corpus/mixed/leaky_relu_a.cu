// op: leaky_relu
// dtypes: f32, f16, bf16
// launch: leaky_relu<<<(B * S * H + 511) / 512, 128>>>(input, out, B * S * H)

constexpr float kSlope = 0.01f;

__global__ void leaky_relu(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const float v = x[i];
    y[i] = scalar_t(v > 0.0f ? v : kSlope * v);
  }
}
