// Barriers, warp collectives and atomics.

GRITE_INLINE void __syncthreads(int line = __builtin_LINE()) { grite_barrier(false, line); }
GRITE_INLINE int __syncthreads_count(int vote, int line = __builtin_LINE()) { return grite_barrier(vote, line); }
GRITE_INLINE int __syncthreads_or(int vote, int line = __builtin_LINE()) { return grite_barrier(vote, line) != 0; }
GRITE_INLINE int __syncthreads_and(int vote, int line = __builtin_LINE()) { return grite_barrier(!vote, line) == 0; }
GRITE_INLINE void __threadfence() { grite_fence(); }
GRITE_INLINE void __threadfence_block() { grite_fence(); }
GRITE_INLINE void __threadfence_system() { grite_fence(); }

namespace grite_cuda {
GRITE_INLINE uint64_t collect(WarpOp op, unsigned mask, uint64_t value) { return grite_warp(op, mask, value, 0, 32); }

template <class T> GRITE_INLINE T shuffle(WarpOp op, unsigned mask, T value, unsigned operand, int width) {
  if constexpr (sizeof(T) <= 8) {
    return bits_as<T>(grite_warp(op, mask, bits_as<uint64_t>(value), operand, width));
  } else {
    uint64_t words[(sizeof(T) + 7) / 8] = {};
    __builtin_memcpy(words, &value, sizeof value);
    for (uint64_t& word : words) word = grite_warp(op, mask, word, operand, width);
    __builtin_memcpy(&value, words, sizeof value);
    return value;
  }
}

template <class T, class Update> inline T atomic(T* address, bool may_peek, Update update) {
  const T old = bits_as<T>(grite_atomic_begin(address, sizeof(T), may_peek));
  grite_atomic_end(address, sizeof(T), bits_as<uint64_t>(T(update(old))));
  return old;
}
}  // namespace grite_cuda

GRITE_INLINE void __syncwarp(unsigned mask = ~0u) { grite_cuda::collect(grite_cuda::WarpOp::sync, mask, 0); }
GRITE_INLINE unsigned __activemask() { return grite_converge(); }
GRITE_INLINE unsigned __ballot_sync(unsigned mask, int vote) { return grite_cuda::collect(grite_cuda::WarpOp::ballot, mask, vote); }
GRITE_INLINE int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
GRITE_INLINE int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
GRITE_INLINE int __uni_sync(unsigned mask, int vote) { return __all_sync(mask, vote) | __all_sync(mask, !vote); }
template <class T> GRITE_INLINE unsigned __match_any_sync(unsigned mask, T value) {
  return grite_cuda::collect(grite_cuda::WarpOp::match, mask, grite_cuda::bits_as<uint64_t>(value));
}
template <class T> inline unsigned __match_all_sync(unsigned mask, T value, int* all) {
  const unsigned same = __match_any_sync(mask, value);
  return (*all = same == __ballot_sync(mask, 1)) ? mask : 0;
}

#define GRITE_SHUFFLE(name, op)                                                               \
  template <class T> GRITE_INLINE T name(unsigned mask, T value, unsigned operand, int width = 32) { \
    return grite_cuda::shuffle(grite_cuda::WarpOp::op, mask, value, operand, width);          \
  }
GRITE_SHUFFLE(__shfl_sync, shuffle) GRITE_SHUFFLE(__shfl_up_sync, shuffle_up)
GRITE_SHUFFLE(__shfl_down_sync, shuffle_down) GRITE_SHUFFLE(__shfl_xor_sync, shuffle_xor)

#define GRITE_REDUCE(name, op)                                                                               \
  GRITE_INLINE int name(unsigned mask, int value) { return grite_cuda::collect(grite_cuda::WarpOp::op, mask, value); } \
  GRITE_INLINE unsigned name(unsigned mask, unsigned value) { return grite_cuda::collect(grite_cuda::WarpOp::op, mask, value); }
GRITE_REDUCE(__reduce_add_sync, sum) GRITE_REDUCE(__reduce_min_sync, least) GRITE_REDUCE(__reduce_max_sync, most)
GRITE_REDUCE(__reduce_and_sync, bit_and) GRITE_REDUCE(__reduce_or_sync, bit_or) GRITE_REDUCE(__reduce_xor_sync, bit_xor)

// Templates give way to the overloads that kernels write for themselves, such as atomicMax on a float.
#define GRITE_ATOMIC(name, Allowed, may_peek, result)                                               \
  template <class T, class = decltype(Allowed)> inline T name(T* address, typename grite_cuda::Same<T>::Type value) { \
    return grite_cuda::atomic(address, may_peek, [value](T old) { return result; });                \
  }
#define GRITE_ATOMICS(scope)                                                                        \
  GRITE_ATOMIC(atomicAdd##scope, T() + T(), false, old + value)                                     \
  GRITE_ATOMIC(atomicSub##scope, T() % 1, false, old - value)                                       \
  GRITE_ATOMIC(atomicExch##scope, T(), false, value)                                                \
  GRITE_ATOMIC(atomicMin##scope, T() % 1, true, value < old ? value : old)                          \
  GRITE_ATOMIC(atomicMax##scope, T() % 1, true, value > old ? value : old)                          \
  GRITE_ATOMIC(atomicInc##scope, T() % 1, false, old >= value ? 0 : old + 1)                        \
  GRITE_ATOMIC(atomicDec##scope, T() % 1, false, old == 0 || old > value ? value : old - 1)         \
  GRITE_ATOMIC(atomicAnd##scope, T() % 1, false, old & value)                                       \
  GRITE_ATOMIC(atomicOr##scope, T() % 1, false, old | value)                                        \
  GRITE_ATOMIC(atomicXor##scope, T() % 1, false, old ^ value)                                       \
  template <class T, class = decltype(T() % 1)>                                                     \
  inline T atomicCAS##scope(T* address, typename grite_cuda::Same<T>::Type expected, typename grite_cuda::Same<T>::Type value) { \
    return grite_cuda::atomic(address, true, [=](T old) { return old == expected ? value : old; }); \
  }
GRITE_ATOMICS() GRITE_ATOMICS(_block) GRITE_ATOMICS(_system)
