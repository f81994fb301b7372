// op: rmsnorm
// dtypes: f32, f16, bf16
// scratch: float squares[B * S]
// zeroed: squares
// launch: accumulate<<<dim3(B * S, (H + 127) / 128), 128>>>(input, squares, H)
// launch: rescale<<<(B * S * H + 127) / 128, 128>>>(input, squares, out, B * S * H, H)

__global__ void accumulate(const scalar_t* data, float* squares, uint32_t width) {
  const uint32_t column = blockIdx.y * blockDim.x + threadIdx.x;
  float value = column < width ? static_cast<float>(data[blockIdx.x * width + column]) : 0.0f;
  value *= value;
  for (uint32_t step = 1; step < 32; step <<= 1) value += __shfl_up_sync(0xFFFFFFFF, value, step);
  if ((threadIdx.x & 31) == 31) atomicAdd(&squares[blockIdx.x], value);
}

__global__ void rescale(const scalar_t* data, const float* squares, scalar_t* result, uint32_t total,
                        uint32_t width) {
  const uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < total)
    result[index] = static_cast<float>(data[index]) * __frsqrt_rn(squares[index / width] / width + 1e-5f);
}
