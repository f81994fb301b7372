// op: rmsnorm
// dtypes: f16
// requires: H % 2 == 0
// launch: rmsNormHalf2<<<B * S, 32>>>(input, out, H)

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_fp16.h>

namespace cg = cooperative_groups;

__global__ void rmsNormHalf2(const half* input, half* output, int hiddenSize) {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const auto* in2 = reinterpret_cast<const half2*>(input + blockIdx.x * hiddenSize);
  auto* out2 = reinterpret_cast<half2*>(output + blockIdx.x * hiddenSize);
  float sumSq = 0.f;
  for (int i = warp.thread_rank(); i < hiddenSize / 2; i += warp.size()) {
    const float2 f = __half22float2(in2[i]);
    sumSq += f.x * f.x + f.y * f.y;
  }
  const float invRms = rsqrtf(cg::reduce(warp, sumSq, cg::plus<float>()) / hiddenSize + 1e-5f);
  for (int i = warp.thread_rank(); i < hiddenSize / 2; i += warp.size())
    out2[i] = __floats2half2_rn(__low2float(in2[i]) * invRms, __high2float(in2[i]) * invRms);
}
