// op: softmax
// dtypes: f32, f16, bf16
// launch: softmax_kernel<<<(B * S + 31) / 32, 32>>>(out, input, B * S, H)

#include <cuda_runtime.h>
#include <math.h>

extern "C" __global__ void softmax_kernel(scalar_t* out, const scalar_t* inp, int N, int C) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < N) {
    const scalar_t* inp_row = inp + (size_t)i * C;
    scalar_t* out_row = out + (size_t)i * C;
    float maxval = -INFINITY;
    for (int j = 0; j < C; j++) {
      if ((float)inp_row[j] > maxval) maxval = (float)inp_row[j];
    }
    float sum = 0.0f;
    for (int j = 0; j < C; j++) sum += expf((float)inp_row[j] - maxval);
    for (int j = 0; j < C; j++) out_row[j] = (scalar_t)(expf((float)inp_row[j] - maxval) / sum);
  }
}
