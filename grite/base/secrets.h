#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// Finds credentials by their shape, in time linear in the text. A secret with no known shape is not found.

namespace grite {

struct Secret {
  /// For messages: `a GitHub token`, `a private key`.
  std::string_view kind;
  std::size_t start = 0;
  std::size_t size = 0;
};

/// The first one in `text`. A private key that is never closed runs to the end.
std::optional<Secret> find_secret(std::string_view text);

/// `text` with `[masked]` in place of each.
std::string mask_secrets(std::string_view text);

}  // namespace grite
