// op: matmul
// dtypes: f32
// zeroed: out
// launch: gemm_split_k<<<dim3((M * N + 63) / 64, (K + CHUNK - 1) / CHUNK), 64>>>(a, b, out, M, N, K)

#define CHUNK 48

__global__ void gemm_split_k(const float* __restrict__ lhs, const float* __restrict__ rhs, float* result,
                             int rows, int cols, int depth) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= rows * cols) return;
  const int start = blockIdx.y * CHUNK;
  const int stop = min(start + CHUNK, depth);
  float partial = 0.f;
#pragma unroll 4
  for (int p = start; p < stop; p++)
    partial = fmaf(__ldg(&lhs[cell / cols * depth + p]), __ldg(&rhs[p * cols + cell % cols]), partial);
  atomicAdd(result + cell, partial);
}
