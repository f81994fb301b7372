// op: softmax
// dtypes: f32, f16, bf16
// scratch: float maxima[B * S]
// scratch: float sums[B * S]
// zeroed: sums
// launch: row_max<<<B * S, 32>>>(input, maxima, H)
// launch: row_sum<<<dim3((H + 63) / 64, B * S), 64>>>(input, maxima, sums, H)
// launch: row_divide<<<dim3((H + 63) / 64, B * S), 64>>>(input, maxima, sums, out, H)

#define FULL_MASK 0xffffffffu
#define LOG2E 1.4426950408889634f

static __device__ __forceinline__ float shifted_exp(float value, float top) {
  return exp2f((value - top) * LOG2E);
}

__global__ void row_max(const scalar_t* src, float* maxima, int width) {
  float m = -INFINITY;
  for (int i = threadIdx.x; i < width; i += warpSize)
    m = fmaxf(m, static_cast<float>(src[blockIdx.x * width + i]));
  for (int delta = warpSize / 2; delta; delta >>= 1) m = fmaxf(m, __shfl_down_sync(FULL_MASK, m, delta));
  if (threadIdx.x == 0) maxima[blockIdx.x] = m;
}

__global__ void row_sum(const scalar_t* src, const float* maxima, float* sums, int width) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < width) atomicAdd(sums + blockIdx.y, shifted_exp(src[blockIdx.y * width + i], maxima[blockIdx.y]));
}

__global__ void row_divide(const scalar_t* src, const float* maxima, const float* sums, scalar_t* dst,
                           int width) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= width) return;
  const int at = blockIdx.y * width + i;
  dst[at] = static_cast<scalar_t>(shifted_exp(src[at], maxima[blockIdx.y]) / sums[blockIdx.y]);
}
