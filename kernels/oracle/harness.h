#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernels/ops/cases.h"

namespace grite::kernels {

using Sizes = std::span<const std::int32_t>;

/// A kernel file's header, bound to its op. Any thread may call. Errors are bad input, at the header's line.
class Harness {
 public:
  /// Throws if a header line uses a name that it may not. `kernel` must outlive this.
  Harness(const KernelFile& kernel, std::shared_ptr<const Op> op);

  const KernelFile& kernel() const { return kernel_; }
  const Op& op() const { return *op_; }
  const std::shared_ptr<const Op>& shared_op() const { return op_; }
  const Signature& signature() const { return signature_; }

  /// Whether the op and the `requires:` lines take this shape, in every dtype.
  bool allows(Sizes sizes) const;
  /// About how many operations a case takes, with those of starting its threads.
  std::uint64_t cost(Sizes sizes) const;
  /// The operations of a kernel in which every thread walks the longest dim.
  std::uint64_t naive_work(Sizes sizes) const;
  /// The sizes at which the kernel may change its behaviour.
  std::vector<std::int64_t> landmarks() const;

  /// Throws past CUDA's limits. A grid or a block may be empty.
  std::vector<Geometry> geometry(const Case& test) const;
  std::vector<std::int64_t> shape(const Tensor& tensor, const Case& test) const;
  std::size_t length(const Scratch& scratch, const Case& test) const;
  /// `B=1, S=2, H=33`
  std::string describe(Sizes sizes) const;

 private:
  void check_names();
  void check_buffers() const;
  Bindings bind(Element dtype, Sizes sizes) const;
  std::int64_t evaluate(const Expression& expression, int line, const Bindings& bindings, Sizes sizes) const;
  double threads(const Bindings& bindings) const;

  const KernelFile& kernel_;
  std::shared_ptr<const Op> op_;
  Signature signature_;
  /// For each of the kernel's dtypes, the constants that its header uses.
  std::map<Element, Bindings> constants_;
};

}  // namespace grite::kernels
