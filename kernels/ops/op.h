#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/backend/backend.h"

namespace grite::kernels {

struct Dim {
  std::string name;
  /// The sizes that cases take.
  std::int64_t least = 1;
  std::int64_t most = 1;
};

/// Row-major.
struct Tensor {
  std::string name;
  bool is_output = false;
  /// Absent: `scalar_t`.
  std::optional<Element> element;
  std::vector<Expression> shape;
  /// For an input: its values are at least the first and less than the second.
  std::optional<std::pair<Expression, Expression>> range;
};

/// What one output element should be.
struct Expected {
  /// In exact arithmetic, as near as fp64 comes. It may be NaN or infinite.
  double value = 0;
  /// How far sound f32 arithmetic, and then rounding to the output's type, can be from `value`.
  /// Infinite where sound kernels may overflow or disagree: the element is then not judged.
  double bound = 0;
};

/// What a kernel is meant to compute. Any thread may call.
class Op {
 public:
  virtual ~Op() = default;

  std::string name;
  std::vector<Dim> dims;
  std::vector<Tensor> tensors;
  /// Shapes that the op itself rules out.
  std::vector<Expression> requirements;
  /// About how many operations the reference takes, to keep cases within a budget.
  Expression work;
  /// A hash of its definition.
  std::string digest;

  /// `inputs` has the values of each input tensor, which are exact in its type. The result has each output
  /// tensor's. Both are in the order of `tensors`.
  virtual std::vector<std::vector<Expected>> reference(std::span<const std::int32_t> sizes,
                                                       std::span<const std::vector<double>> inputs,
                                                       Element dtype) const = 0;
};

/// `sizes` by the names of the op's dims.
Bindings bind_dims(const Op& op, std::span<const std::int32_t> sizes);
/// Zero if an axis is empty.
std::int64_t element_count(const Tensor& tensor, const Bindings& dims);

std::vector<std::string> builtin_op_names();

/// A built-in op, which needs no compiler; or an op file, from `dir`, which is compiled and cached by
/// content. Throws Error (bad input) that lists the built-in ops, or points at the file's own line.
std::shared_ptr<const Op> load_op(const std::string& name_or_file, const std::filesystem::path& dir,
                                  const Host& host);

/// `chosen`, or if that is empty the op of the kernel's `op:` line, at which bad input is then reported.
std::shared_ptr<const Op> load_op_of(const KernelFile& kernel, const std::string& chosen, const Host& host);

}  // namespace grite::kernels
