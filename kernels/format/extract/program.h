#pragma once

#include <span>

#include "kernels/format/extract/selection.h"

namespace grite::kernels::extract {

/// The real file of a kernel, read for one platform.
class Program {
 public:
  /// Throws as read_unit.
  Program(const KernelFile& kernel, const Platform& platform);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const Unit& unit() const { return unit_; }
  const Syntax& syntax() const { return syntax_; }

  /// Throws Error (bad input), with no place, unless `launch` names a kernel or a function that needs a
  /// library.
  void check_callee(const Launch& launch);
  Selection reach(std::span<const Launch> launches);
  /// Its text has macros expanded, and `#line` directives that lead to the real lines.
  DeviceCode::Extraction extract(std::span<const Launch> launches);

 private:
  std::string callee_of(const Launch& launch);
  std::optional<Lack> need_of(const std::string& callee) const;
  std::string includes(const Selection& selection) const;
  std::string launch_macros(std::span<const Launch> launches) const;
  std::vector<Lack> unseen() const;

  std::vector<std::string> defines_;
  Platform platform_;
  Unit unit_;
  Syntax syntax_;
  Lacks lacks_;
};

}  // namespace grite::kernels::extract
