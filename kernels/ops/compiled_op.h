#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "kernels/ops/op.h"
#include "kernels/ops/reference.h"

namespace grite::kernels {

/// An op file's header, joined to its compiled reference.
class CompiledOp final : public Op {
 public:
  /// Reads the header. `file` is for messages. Throws Error (bad input).
  CompiledOp(std::string_view source, std::string file);

  /// Once, before any use. Throws Error (bad input) if the reference's parameters are not the header's.
  void bind(const bounded::Entry& entry);

  /// Throws Error (bad input) if the reference indexes out of range or leaves an output unwritten.
  std::vector<std::vector<Expected>> reference(std::span<const std::int32_t> sizes,
                                               std::span<const std::vector<double>> inputs,
                                               Element dtype) const override;

 private:
  void run(std::span<const bounded::Argument> arguments, Element dtype) const;
  [[noreturn]] void blame(int line, const std::string& cause,
                          std::span<const bounded::Argument> arguments) const;

  std::string file_;
  bounded::Entry entry_{};
};

/// The text of the headers that a reference is compiled against.
std::string_view reference_prelude();

/// Null if there is none of that name.
std::shared_ptr<const Op> builtin_op(std::string_view name);

}  // namespace grite::kernels
