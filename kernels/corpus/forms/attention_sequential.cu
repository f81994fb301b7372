// op: attention
// dtypes: f32, f16, bf16
// requires: D <= MAX_HEAD_DIM
// launch: attention_forward<<<(M + 15) / 16, 16>>>(q, k, v, out, M, N, D)

#define MAX_HEAD_DIM 128

extern "C" __global__ void attention_forward(const scalar_t* Q, const scalar_t* K, const scalar_t* V,
                                             scalar_t* O, int M, int N, int d) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= M) return;
  float acc[MAX_HEAD_DIM];
  for (int x = 0; x < d; x++) acc[x] = 0;
  const float softmax_scale = 1.0f / sqrtf((float)d);
  float m_prev = -FLT_MAX, l = 0;
  for (int j = 0; j < N; j++) {
    float s = 0;
    for (int x = 0; x < d; x++) s += (float)Q[i * d + x] * (float)K[j * d + x];
    s *= softmax_scale;
    float m_new = fmaxf(m_prev, s);
    float alpha = __expf(m_prev - m_new), p = __expf(s - m_new);
    l = l * alpha + p;
    for (int x = 0; x < d; x++) acc[x] = acc[x] * alpha + p * (float)V[j * d + x];
    m_prev = m_new;
  }
  for (int x = 0; x < d; x++) O[i * d + x] = acc[x] / l;
}
