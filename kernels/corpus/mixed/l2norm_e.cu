// op: l2norm
// dtypes: f32, f16, bf16
// launch: l2norm<<<B * S, kThreads>>>(input, out, H)

constexpr int kThreads = 64;

__global__ void l2norm(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  __shared__ float tree[kThreads];
  x += blockIdx.x * n;
  y += blockIdx.x * n;
  float sum = 0.0f;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    const float v = x[i];
    sum += v * v;
  }
  tree[threadIdx.x] = sum;
  __syncthreads();
  for (int stride = kThreads; stride > 0; stride /= 2) {
    if (threadIdx.x < stride) tree[threadIdx.x] += tree[threadIdx.x + stride];
    __syncthreads();
  }
  const float scale = rsqrtf(tree[0] + 1e-12f);
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = scalar_t(float(x[i]) * scale);
}
