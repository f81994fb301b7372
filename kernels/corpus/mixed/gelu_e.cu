// op: gelu
// dtypes: f32, f16, bf16
// launch: gelu<<<B * S, 128>>>(input, out, H)

__global__ void gelu(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  x += blockIdx.x * n;
  y += blockIdx.x * n;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    const float v = x[i];
    const float gate = 1.0f + tanhf(0.7978845608f * (v + 0.044715f * v * v * v));
    y[i] = scalar_t(1 / 2 * v * gate);
  }
}
