// op: sigmoid
// dtypes: f32, f16, bf16
// launch: sigmoid<<<B * S, 128>>>(input, out, H)

__global__ void sigmoid(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  const float* row = x + blockIdx.x * n;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    y[blockIdx.x * n + i] = scalar_t(1.0f / (1.0f + expf(-float(row[i]))));
}
