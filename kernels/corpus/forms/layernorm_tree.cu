// op: layernorm
// dtypes: f32, f16, bf16
// requires: H <= 8192
// launch: ln_fwd<64><<<dim3(S, B), 64, H * sizeof(float)>>>(input, out, H)

template <int NT>
__device__ float tree_sum(float val, float* buf) {
  const int t = threadIdx.x;
  buf[t] = val;
  for (int s = 1; s < NT; s *= 2) {
    __syncthreads();
    if (t % (2 * s) == 0) buf[t] += buf[t + s];
  }
  __syncthreads();
  val = buf[0];
  __syncthreads();
  return val;
}

template <int NT>
__global__ void ln_fwd(const scalar_t* in, scalar_t* out, int hidden) {
  static_assert((NT & (NT - 1)) == 0, "the tree needs a power of two");
  extern __shared__ __align__(16) unsigned char smem[];
  __shared__ float buf[NT];
  float* cache = reinterpret_cast<float*>(smem);
  const int token = blockIdx.y * gridDim.x + blockIdx.x;
  const float inv_hidden = 1.f / hidden;

  float acc = 0.f;
  for (int h = threadIdx.x; h < hidden; h += NT) acc += cache[h] = in[token * hidden + h];
  const float mu = tree_sum<NT>(acc, buf) * inv_hidden;
  acc = 0.f;
  for (int h = threadIdx.x; h < hidden; h += NT) {
    cache[h] -= mu;
    acc = fmaf(cache[h], cache[h], acc);
  }
  const float rstd = rsqrtf(fmaf(tree_sum<NT>(acc, buf), inv_hidden, 1e-5f));
  for (int h = threadIdx.x; h < hidden; h += NT) out[token * hidden + h] = cache[h] * rstd;
}
