#include "kernels/backend/backend.h"

namespace grite::kernels {

std::string_view name_of(Fault fault) {
  constexpr std::array<std::string_view, 8> kNames = {"mismatch",       "out_of_bounds", "unwritten_output",
                                                      "input_modified", "race",          "misaligned",
                                                      "hang",           "compile_error"};
  static_assert(kNames.size() == static_cast<std::size_t>(Fault::compile_error) + 1);
  return kNames.at(static_cast<std::size_t>(fault));
}

}  // namespace grite::kernels
