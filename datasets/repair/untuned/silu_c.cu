// op: silu
// dtypes: f32, f16, bf16
// launch: silu<<<B * S, 128>>>(input, out, H)

__global__ void silu(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  x += blockIdx.x * n;
  y += blockIdx.x * n;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    const float v = x[i];
    y[i] = scalar_t(v / (1.0f + expf(-v)));
  }
}
