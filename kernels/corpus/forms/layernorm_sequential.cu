// op: layernorm
// dtypes: f32, f16, bf16
// launch: layer_norm<<<(B * S + 15) / 16, 16>>>(input, out, B * S, H, 1e-5f)

#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void layer_norm(const scalar_t* X, scalar_t* Y, size_t rows, size_t cols, float eps) {
  size_t r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= rows) {
    return;
  }
  float mean = 0;
  for (size_t c = 0; c < cols; ++c) {
    mean += (float)X[r * cols + c];
  }
  mean /= cols;
  float var = 0;
  for (size_t c = 0; c < cols; ++c) {
    float diff = (float)X[r * cols + c] - mean;
    var += diff * diff;
  }
  float stddev = sqrtf(var / cols + eps);
  for (size_t c = 0; c < cols; ++c) {
    Y[r * cols + c] = ((float)X[r * cols + c] - mean) / stddev;
  }
}
