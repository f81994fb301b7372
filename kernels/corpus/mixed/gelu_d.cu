// op: gelu
// dtypes: f32, f16
// launch: gelu<<<(B * S * H + 511) / 512, 128>>>(input, out, B * S * H)

__global__ void gelu(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const float v = x[i];
    const float inner = 0.7978845608f * (v + 0.044715f * v * v * v);
    const scalar_t e = expf(2.0f * fminf(inner, 15.0f));
    y[i] = scalar_t(v * (float(e) / (float(e) + 1.0f)));
  }
}
