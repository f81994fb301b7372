// op: leaky_relu
// dtypes: f32, f16, bf16
// launch: leaky_relu<<<(B * S * H + 511) / 512, 128>>>(input, out, B * S * H)

__global__ void leaky_relu(scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    scalar_t& v = x[i];
    if (float(v) < 0.0f) v = scalar_t(0.01f * float(v));
    y[i] = v;
  }
}
