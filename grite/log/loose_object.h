#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace grite {

struct LooseObject {
  /// `commit`, `tree`, `blob` or `tag`.
  std::string type;
  std::string text;
};

/// What the bytes of a loose object's file hold, or nothing if they are no such object. libgit2 1.5 cannot be
/// asked: it never returns from a file that is cut short.
std::optional<LooseObject> inflate_object(std::string_view bytes);

}  // namespace grite
