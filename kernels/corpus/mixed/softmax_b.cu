// op: softmax
// dtypes: f32, f16, bf16
// launch: softmax<<<B * S, 32 * min(32, (H + kWarpTile - 1) / kWarpTile)>>>(input, out, H)

constexpr int kPacks = 4;
constexpr int kWidth = 16 / sizeof(scalar_t);
constexpr int kWarpTile = 32 * kPacks * kWidth;

struct alignas(16) Pack {
  scalar_t v[kWidth];
};

__device__ Pack load_pack(const scalar_t* x, int p) {
  const uint4 raw = __ldg(reinterpret_cast<const uint4*>(x) + p);
  Pack pack;
  memcpy(&pack, &raw, sizeof pack);
  return pack;
}

__device__ void store_pack(scalar_t* y, int p, const Pack& pack) {
  uint4 raw;
  memcpy(&raw, &pack, sizeof raw);
  reinterpret_cast<uint4*>(y)[p] = raw;
}

struct Row {
  const scalar_t* x;
  int head;
  int packs;
  int loose;
  Pack held[kPacks];

  __device__ Row(const scalar_t* first, int n) : x(first) {
    head = min(n, int(-reinterpret_cast<uintptr_t>(x) % sizeof(Pack) / sizeof(scalar_t)));
    packs = min((n - head) / kWidth, int(blockDim.x) * kPacks);
    loose = n - packs * kWidth;
#pragma unroll
    for (int k = 0; k < kPacks; ++k) {
      if (pack_at(k) < packs) held[k] = load_pack(x + head, pack_at(k));
    }
  }

  __device__ int pack_at(int k) const {
    return k * blockDim.x + threadIdx.x;
  }
  __device__ int loose_at(int i) const {
    return i < head ? i : i + packs * kWidth;
  }

  template <class Visit>
  __device__ void each(Visit visit) const {
#pragma unroll
    for (int k = 0; k < kPacks; ++k) {
      if (pack_at(k) >= packs) break;
#pragma unroll
      for (int j = 0; j < kWidth; ++j) visit(held[k].v[j]);
    }
#pragma unroll 1
    for (int i = threadIdx.x; i < loose; i += blockDim.x) visit(x[loose_at(i)]);
  }

  template <class Map>
  __device__ void write(scalar_t* y, Map map) const {
#pragma unroll
    for (int k = 0; k < kPacks; ++k) {
      if (pack_at(k) >= packs) break;
      Pack pack;
#pragma unroll
      for (int j = 0; j < kWidth; ++j) pack.v[j] = scalar_t(map(held[k].v[j]));
      store_pack(y + head, pack_at(k), pack);
    }
#pragma unroll 1
    for (int i = threadIdx.x; i < loose; i += blockDim.x) y[loose_at(i)] = scalar_t(map(x[loose_at(i)]));
  }
};

__device__ float warp_sum(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffff, v, offset);
  return v;
}

__device__ float block_sum(float v, float* partial) {
  const int lane = threadIdx.x % 32;
  v = warp_sum(v);
  if (lane == 0) partial[threadIdx.x / 32] = v;
  __syncthreads();
  return warp_sum(lane < blockDim.x / 32 ? partial[lane] : 0.0f);
}

__global__ void __launch_bounds__(1024)
    softmax(const scalar_t* __restrict__ x, scalar_t* __restrict__ y, int n) {
  __shared__ float sums[32];
  const size_t start = size_t(blockIdx.x) * n;
  const Row row(x + start, n);
  float sum = 0.0f;
  row.each([&](float v) { sum += __expf(v); });
  const float scale = 1.0f / block_sum(sum, sums);
  row.write(y + start, [&](float v) { return __expf(v) * scale; });
}
