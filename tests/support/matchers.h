#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <ostream>
#include <string>

#include "grite/base/json_fwd.h"

NLOHMANN_JSON_NAMESPACE_BEGIN
/// GoogleTest would otherwise take a value for a container of itself.
inline void PrintTo(const grite::Json& value, std::ostream* stream) {
  *stream << value.dump();
}
NLOHMANN_JSON_NAMESPACE_END

namespace grite::test {

/// For an Output or a Reply. A mismatch shows all that the program printed.
MATCHER_P(Exits, code, "") {
  return arg.exit == static_cast<int>(code);
}

/// The same, with `text` somewhere in standard error.
MATCHER_P2(Fails, code, text, "") {
  return arg.exit == static_cast<int>(code) && arg.err.find(text) != std::string::npos;
}

}  // namespace grite::test
