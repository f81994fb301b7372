// op: elu
// dtypes: f32, f16, bf16
// launch: elu<<<(B * S * H + 63) / 64, 64>>>(input, out, B * S * H)

__global__ void elu(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float v = i < n ? float(x[i]) : 0.0f;
  y[i] = scalar_t(v > 0.0f ? v : expm1f(v));
}
