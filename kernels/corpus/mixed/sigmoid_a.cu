// op: sigmoid
// dtypes: f32, f16, bf16
// launch: sigmoid<<<(B * S * H + 127) / 128, 128>>>(input, out, B * S * H)

__global__ void sigmoid(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > n) return;
  y[i] = scalar_t(1.0f / (1.0f + expf(-float(x[i]))));
}
