// op: matmul
// dtypes: f32, f16, bf16
// launch: GemmDoubleBuffered<scalar_t, 8><<<dim3((N + 7) / 8, (M + 7) / 8), dim3(8, 8), 4 * 64 * sizeof(scalar_t)>>>(a, b, out, M, N, K)

#include <cooperative_groups.h>

template <typename T, int TILE>
__global__ void GemmDoubleBuffered(const T* A, const T* B, T* C, int M, int N, int K) {
  extern __shared__ __align__(16) char storage[];
  auto* tiles = reinterpret_cast<T(*)[2][TILE][TILE]>(storage);
  auto cta = cooperative_groups::this_thread_block();
  const int tx = cta.thread_index().x, ty = cta.thread_index().y;
  const int row = cta.group_index().y * TILE + ty, col = cta.group_index().x * TILE + tx;

  auto fetch = [&](int stage, int k0) {
    tiles[stage][0][ty][tx] = (row < M && k0 + tx < K) ? A[row * K + k0 + tx] : T(0.0f);
    tiles[stage][1][ty][tx] = (k0 + ty < K && col < N) ? B[(k0 + ty) * N + col] : T(0.0f);
  };

  float accum = 0.0f;
  fetch(0, 0);
  for (int k0 = 0, stage = 0; k0 < K; k0 += TILE, stage ^= 1) {
    cta.sync();
    if (k0 + TILE < K) fetch(stage ^ 1, k0 + TILE);
    for (int kk = 0; kk < TILE; ++kk) accum = fmaf(tiles[stage][0][ty][kk], tiles[stage][1][kk][tx], accum);
  }
  if (row < M && col < N) C[row * N + col] = T(accum);
}
