// op: silu
// dtypes: f32, f16, bf16
// launch: silu<<<B * S, 256>>>(input, out, H)

constexpr int kItems = 4;

__global__ void silu(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  x += blockIdx.x * n;
  y += blockIdx.x * n;
#pragma unroll
  for (int item = 0; item < kItems; ++item) {
    const int i = (blockIdx.y * kItems + item) * blockDim.x + threadIdx.x;
    if (i < n) {
      const float v = x[i];
      y[i] = scalar_t(v / (1.0f + expf(-v)));
    }
  }
}
