// op: rmsnorm
// dtypes: f32
// requires: H % 4 == 0
// launch: rms_norm_f32x4<<<B * S, NUM_THREADS>>>(input, out, H / 4)

#define NUM_THREADS 128
#define FLOAT4(pointer) (reinterpret_cast<float4*>(pointer))

__global__ void rms_norm_f32x4(float* x, float* y, int vecs) {
  __shared__ float smem[NUM_THREADS];
  const int tid = threadIdx.x;
  const float4* src = FLOAT4(x) + blockIdx.x * vecs;
  float variance = 0.0f;
  for (int i = tid; i < vecs; i += NUM_THREADS) {
    const float4 r = __ldg(src + i);
    variance += r.x * r.x + r.y * r.y + r.z * r.z + r.w * r.w;
  }
  smem[tid] = variance;
  __syncthreads();
  if (tid < 64) smem[tid] += smem[tid + 64];
  __syncthreads();
  if (tid < 32) {
    for (int s = 32; s > 0; s >>= 1) {
      if (tid < s) smem[tid] += smem[tid + s];
      __syncwarp();
    }
  }
  __syncthreads();
  const float inv = rsqrtf(smem[0] / (4.0f * vecs) + 1e-5f);
  for (int i = tid; i < vecs; i += NUM_THREADS) {
    const float4 r = src[i];
    FLOAT4(y)[blockIdx.x * vecs + i] = make_float4(r.x * inv, r.y * inv, r.z * inv, r.w * inv);
  }
}
