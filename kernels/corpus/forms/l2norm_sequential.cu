// op: l2norm
// dtypes: f32, f16, bf16
// launch: normalize_rows<<<(B * S + 7) / 8, 8>>>(input, out, B * S, H)

#include <math.h>

extern "C" {

__global__ void normalize_rows(const scalar_t* src, scalar_t* dst, long rows, long cols) {
  long r = (long)blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= rows) return;
  double total = 1e-12;
  for (long c = 0; c < cols; c++) {
    double v = (float)src[r * cols + c];
    total += v * v;
  }
  double norm = sqrt(total);
  for (long c = 0; c < cols; c++) dst[r * cols + c] = (float)((float)src[r * cols + c] / norm);
}
}
