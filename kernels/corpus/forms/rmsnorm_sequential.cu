// op: rmsnorm
// dtypes: f32, f16, bf16
// launch: rms_norm<<<B * S, 32>>>(out, input, H)

__global__ void rms_norm(scalar_t* o, const scalar_t* x, int size) {
  __shared__ float ss;
  const scalar_t* row = x + blockIdx.x * size;
  if (threadIdx.x == 0) {
    float acc = 0.0f;
    for (int j = 0; j < size; j++) acc = fmaf(row[j], row[j], acc);
    acc /= size;
    acc += 1e-5f;
    ss = 1.0f / sqrtf(acc);
  }
  __syncthreads();
  for (int j = threadIdx.x; j < size; j += blockDim.x) o[blockIdx.x * size + j] = ss * (float)row[j];
}
