// op: layernorm
// dtypes: f32, f16, bf16
// launch: layernorm_atomic<<<B * S, min(H, 96)>>>(input, out, H)

#define EPS 1e-5f

__global__ void layernorm_atomic(const scalar_t* input, scalar_t* output, const int dim) {
  __shared__ float s_sum, s_var;
  if (threadIdx.x == 0) s_sum = s_var = 0.0f;
  __syncthreads();

  const scalar_t* in = input + blockIdx.x * dim;
  float local = 0.0f;
  for (int idx = threadIdx.x; idx < dim; idx += blockDim.x) local += float(in[idx]);
  atomicAdd(&s_sum, local);
  __syncthreads();

  const float mean = s_sum / dim;
  local = 0.0f;
  for (int idx = threadIdx.x; idx < dim; idx += blockDim.x)
    local += (float(in[idx]) - mean) * (float(in[idx]) - mean);
  atomicAdd(&s_var, local);
  __syncthreads();

  const float inv = 1.0f / sqrtf(s_var / dim + EPS);
  for (int idx = threadIdx.x; idx < dim; idx += blockDim.x)
    output[blockIdx.x * dim + idx] = (float(in[idx]) - mean) * inv;
}
