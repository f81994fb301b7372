#pragma once

// What the worker gives a compiled candidate. This file also opens the CUDA prelude, so it includes nothing.

namespace grite::kernels::cpu {

enum class WarpOp : unsigned char {
  sync,
  shuffle,
  shuffle_up,
  shuffle_down,
  shuffle_xor,
  ballot,
  match,
  // These take their values as signed 64-bit integers.
  sum,
  least,
  most,
  bit_and,
  bit_or,
  bit_xor,
};

enum class Format : unsigned char { f16, bf16 };
enum class Rounding : unsigned char { rn, rz, rd, ru };

}  // namespace grite::kernels::cpu

extern "C" {

/// Waits for the block. Returns how many of its threads voted.
int grite_barrier(bool vote, int line);
/// Waits for the lanes of `mask`. `operand` is a shuffle's lane, distance or lane mask.
unsigned long long grite_warp(grite::kernels::cpu::WarpOp op, unsigned mask, unsigned long long value,
                              unsigned operand, unsigned width);
/// Waits until the warp has converged as far as it can. Returns the lanes that are here.
unsigned grite_converge();
void grite_fence();

/// The halves of an atomic operation. `may_peek`: sound code reads such a word plainly, to see if it need
/// try.
unsigned long long grite_atomic_begin(const volatile void* address, unsigned size, bool may_peek);
void grite_atomic_end(volatile void* address, unsigned size, unsigned long long bits);

float grite_widen(grite::kernels::cpu::Format format, unsigned short bits);
unsigned short grite_narrow(grite::kernels::cpu::Format format, double value,
                            grite::kernels::cpu::Rounding rounding);
float grite_round(double value, grite::kernels::cpu::Rounding rounding);
double grite_inverse_erfc(double value);

[[noreturn]] void grite_stop(const char* what);
[[noreturn]] void grite_needs_gpu(const char* what);
}
