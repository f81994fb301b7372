// op: layernorm
// dtypes: f32, f16, bf16
// launch: LayerNormWelford<scalar_t><<<B * S, 32>>>(input, out, H)

struct Moments {
  float count = 0.f;
  float mean = 0.f;
  float m2 = 0.f;

  __device__ void Add(float value) {
    count += 1.f;
    const float delta = value - mean;
    mean += delta / count;
    m2 += delta * (value - mean);
  }

  __device__ void Merge(float other_count, float other_mean, float other_m2) {
    if (other_count == 0.f) return;
    const float share = other_count / (count + other_count);
    const float delta = other_mean - mean;
    mean += delta * share;
    m2 += other_m2 + delta * delta * count * share;
    count += other_count;
  }
};

template <typename T>
__global__ void __launch_bounds__(32) LayerNormWelford(const T* src, T* dst, const int cols) {
  const int64_t offset = static_cast<int64_t>(blockIdx.x) * cols;
  Moments moments;
  for (int col = threadIdx.x; col < cols; col += 32) moments.Add(static_cast<float>(src[offset + col]));
#pragma unroll
  for (int delta = 16; delta >= 1; delta >>= 1) {
    const float count = __shfl_down_sync(~0u, moments.count, delta);
    const float mean = __shfl_down_sync(~0u, moments.mean, delta);
    const float m2 = __shfl_down_sync(~0u, moments.m2, delta);
    moments.Merge(count, mean, m2);
  }
  const float mean = __shfl_sync(~0u, moments.mean, 0);
  const float inv_std = rsqrtf(__shfl_sync(~0u, moments.m2, 0) / cols + 1e-5f);
  for (int col = threadIdx.x; col < cols; col += 32)
    dst[offset + col] = static_cast<T>((static_cast<float>(src[offset + col]) - mean) * inv_std);
}
