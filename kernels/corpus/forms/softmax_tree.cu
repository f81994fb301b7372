// op: softmax
// dtypes: f32
// launch: softmaxRows<<<B * S, BLOCK_SIZE, BLOCK_SIZE * sizeof(float)>>>(input, out, H)

#include <float.h>

#define BLOCK_SIZE 128

__global__ void softmaxRows(const float* in, float* out, int cols) {
  extern __shared__ float sdata[];
  const unsigned int tid = threadIdx.x;
  const float* rowIn = &in[blockIdx.x * cols];
  float* rowOut = &out[blockIdx.x * cols];

  float localMax = -FLT_MAX;
  for (int c = tid; c < cols; c += BLOCK_SIZE) localMax = max(localMax, rowIn[c]);
  sdata[tid] = localMax;
  __syncthreads();
  for (unsigned int s = BLOCK_SIZE >> 1; s > 0; s >>= 1) {
    if (tid < s) sdata[tid] = max(sdata[tid], sdata[tid + s]);
    __syncthreads();
  }
  const float rowMax = sdata[0];
  __syncthreads();

  float localSum = 0.f;
  for (int c = tid; c < cols; c += BLOCK_SIZE) {
    rowOut[c] = __expf(rowIn[c] - rowMax);
    localSum += rowOut[c];
  }
  sdata[tid] = localSum;
  __syncthreads();
  for (unsigned int s = BLOCK_SIZE >> 1; s > 0; s >>= 1) {
    if (tid < s) sdata[tid] += sdata[tid + s];
    __syncthreads();
  }
  const float inv = __frcp_rn(sdata[0]);
  for (int c = tid; c < cols; c += BLOCK_SIZE) rowOut[c] *= inv;
}
