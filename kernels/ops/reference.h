#ifndef GRITE_KERNELS_OPS_REFERENCE_H
#define GRITE_KERNELS_OPS_REFERENCE_H

#ifndef GRITE_KERNELS_OPS_FUNCTIONS_H
#include "kernels/ops/functions.h"
#endif

// The tensors that an op's `reference` takes, and how it is called.

namespace grite::kernels::bounded {

constexpr int kMostAxes = 6;

template <class T>
concept Whole = requires(T x) {
  x % 2;
};

/// Thrown for an index that is not below `size`.
struct OutOfRange {
  /// Null for an Array.
  const char* tensor;
  /// -1 for a flat index.
  int axis;
  long long index;
  long long size;
  int line;
};

/// An index, and the line that it stands on.
struct Index {
  Index(long long position, int source_line = __builtin_LINE()) : at(position), line(source_line) {}

  long long within(long long size, const char* tensor, int axis) const {
    if (at < 0 || at >= size) throw OutOfRange{tensor, axis, at, size, line};
    return at;
  }

  long long at;
  int line;
};

/// Thrown for as many indices as the tensor does not have axes.
struct WrongRank {
  const char* tensor;
  int rank;
  int line;
};

struct Cell {
  double value;
  double error;
};

/// A dim, an input or an output.
struct Argument {
  const char* name = nullptr;
  long long size = 0;
  int rank = 0;
  long long shape[kMostAxes] = {};
  const double* input = nullptr;
  Cell* output = nullptr;
};

/// Row-major indexing: `x[flat]`, or `x(i, j, ...)` with one index an axis.
template <class Tensor>
class Indexed {
 public:
  explicit Indexed(const Argument& argument) : argument_(&argument) {}

  long long size() const { return argument_->size; }
  auto operator[](Index i) const { return Tensor::at(*argument_, i.within(size(), argument_->name, -1)); }

  template <class... Rest>
  auto operator()(Index first, Rest... rest) const {
    const Argument& tensor = *argument_;
    if (tensor.rank != 1 + sizeof...(Rest)) throw WrongRank{tensor.name, tensor.rank, first.line};
    long long flat = first.within(tensor.shape[0], tensor.name, 0);
    [[maybe_unused]] int axis = 0;
    ((++axis, flat = flat * tensor.shape[axis] +
                     Index(rest, first.line).within(tensor.shape[axis], tensor.name, axis)),
     ...);
    return Tensor::at(tensor, flat);
  }

 private:
  const Argument* argument_;
};

template <class T>
struct In : Indexed<In<T>> {
  using Indexed<In<T>>::Indexed;
  static T at(const Argument& tensor, long long flat) { return static_cast<T>(tensor.input[flat]); }
};

/// An element of an output. It can only be assigned: build a sum in a variable or an Array.
template <class T>
struct Slot {
  void operator=(const Real& x) const { *cell = {x.value(), evaluation.in_doubt ? kUnjudged : x.error()}; }
  Cell* cell;
};

template <Whole T>
struct Slot<T> {
  void operator=(T x) const { *cell = {static_cast<double>(x), evaluation.in_doubt ? kUnjudged : 0}; }
  Cell* cell;
};

template <class T>
struct Out : Indexed<Out<T>> {
  using Indexed<Out<T>>::Indexed;
  static Slot<T> at(const Argument& tensor, long long flat) { return {tensor.output + flat}; }
};

/// Working space that starts as zeros.
template <class T>
class Array {
 public:
  explicit Array(Index size) : size_(size.within(1LL << 28, nullptr, -1)), items_(new T[size_]()) {}
  ~Array() { delete[] items_; }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;

  long long size() const { return size_; }
  T& operator[](Index i) { return items_[i.within(size_, nullptr, -1)]; }

 private:
  long long size_;
  T* items_;
};

/// Each has a letter: `d` for a dim, `i` and `o` for an input and an output, in capitals if of integers.
template <class T>
struct Parameter {
  static constexpr char kLetter = 'd';
  static T from(const Argument& dim) { return static_cast<T>(dim.size); }
};

template <class T>
struct Parameter<In<T>> {
  static constexpr char kLetter = Whole<T> ? 'I' : 'i';
  static In<T> from(const Argument& tensor) { return In<T>(tensor); }
};

template <class T>
struct Parameter<Out<T>> {
  static constexpr char kLetter = Whole<T> ? 'O' : 'o';
  static Out<T> from(const Argument& tensor) { return Out<T>(tensor); }
};

template <class T>
struct Parameter<const T&> : Parameter<T> {};

/// A compiled reference.
struct Entry {
  /// The letters of its parameters.
  const char* parameters;
  void (*run)(const Argument* arguments, Evaluation start);
};

template <auto Function>
struct Binding;

template <class... Parameters, void (*Function)(Parameters...)>
struct Binding<Function> {
  /// Takes the arguments one at a time, and calls when it has all.
  template <class... Taken>
  static void call(const Argument* arguments, Taken... taken) {
    if constexpr (sizeof...(Taken) == sizeof...(Parameters)) {
      Function(Parameter<Parameters>::from(*taken)...);
    } else {
      call(arguments + 1, taken..., arguments);
    }
  }

  // Inlined whole, most of what a Real remembers is never computed.
  [[gnu::flatten]] static void run(const Argument* arguments, Evaluation start) {
    evaluation = start;
    call(arguments);
  }

  static constexpr char kLetters[] = {Parameter<Parameters>::kLetter..., '\0'};
  static constexpr Entry kEntry{kLetters, run};
};

/// So that indices stay integers.
template <Whole A, Whole B>
auto min(A a, B b) {
  return a < b ? a : b;
}

template <Whole A, Whole B>
auto max(A a, B b) {
  return a > b ? a : b;
}

}  // namespace grite::kernels::bounded

#endif
