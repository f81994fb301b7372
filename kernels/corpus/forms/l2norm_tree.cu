// op: l2norm
// dtypes: f32, f16, bf16
// launch: L2Normalize<scalar_t><<<B * S, min(H, kMaxThreads)>>>(H, input, out)

constexpr int kMaxThreads = 100;

template <class Dtype>
__global__ void L2Normalize(const int dim, const Dtype* bottom, Dtype* top) {
  __shared__ float buffer[kMaxThreads];
  const auto at = [=](int d) { return static_cast<float>(bottom[blockIdx.x * dim + d]); };
  float partial = 0;
  for (int d = threadIdx.x; d < dim; d += blockDim.x) partial = __fmaf_rn(at(d), at(d), partial);
  buffer[threadIdx.x] = partial;
  __syncthreads();
  for (int live = blockDim.x; live > 1; live = (live + 1) / 2) {
    const int partner = threadIdx.x + (live + 1) / 2;
    if (partner < live) buffer[threadIdx.x] += buffer[partner];
    __syncthreads();
  }
  const float norm = __fsqrt_rn(buffer[0] + 1e-12f);
  for (int d = threadIdx.x; d < dim; d += blockDim.x) top[blockIdx.x * dim + d] = Dtype(at(d) / norm);
}
