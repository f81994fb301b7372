// op: tanh
// dtypes: f32, f16, bf16
// launch: tanh_forward<<<max(1, B * S * H / 128), 128>>>(input, out, B * S * H)

__global__ void tanh_forward(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = scalar_t(tanhf(float(x[i])));
}
