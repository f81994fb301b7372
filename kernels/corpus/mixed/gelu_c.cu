// op: gelu
// dtypes: f32, f16, bf16
// launch: gelu<<<(B * S * H + 511) / 512, 128>>>(input, out, B * S * H)

__global__ void gelu(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const float v = x[i];
    const float t = tanhf(0.7978845608f * (v + 0.044715f * v * v * v));
    y[i] = scalar_t(v * (1.0f + t));
  }
}
