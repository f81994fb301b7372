// op: relu
// dtypes: f32, f16, bf16
// launch: relu<<<(B * S * H + 511) / 512, 128>>>(input, out, B * S * H)

__global__ void relu(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const float v = x[i];
    if (v > 0.0f) y[i] = scalar_t(v);
  }
}
