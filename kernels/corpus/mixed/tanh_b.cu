// op: tanh
// dtypes: f32, f16, bf16
// launch: tanh_forward<<<(B * S * H + 511) / 512, 128>>>(input, out, B * S * H)

__device__ void activate(float v) {
  v = tanhf(v);
}

__global__ void tanh_forward(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float v = x[i];
    activate(v);
    y[i] = scalar_t(v);
  }
}
