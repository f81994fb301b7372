#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace grite::kernels {

/// Values by name: dims, constants, and `sizeof(scalar_t)`.
using Bindings = std::map<std::string, std::int64_t, std::less<>>;

/// Integer arithmetic as C++ has it, with `min`, `max`, `sizeof` and casts. Cheap to copy.
class Expression {
 public:
  /// The constant 1.
  Expression();
  /// Throws Error (bad input) that says what is wrong, but not where the text stands.
  explicit Expression(std::string_view text);

  /// Throws Error (bad input) for an unknown name, a division by zero or an overflow.
  std::int64_t evaluate(const Bindings& bindings) const;
  /// Nothing where `evaluate` throws.
  std::optional<std::int64_t> try_evaluate(const Bindings& bindings) const;

  const std::string& text() const;
  std::vector<std::string> names() const;
  std::vector<std::int64_t> literals() const;

 private:
  struct Tree;
  std::shared_ptr<const Tree> tree_;
};

}  // namespace grite::kernels
