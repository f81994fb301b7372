#include "grite/state/entry.h"

namespace grite {

Scope scope_of(const Turn& claim, bool joined) {
  if (claim.gated) return Scope::remote;
  const auto* terms = std::get_if<Claim>(&claim.terms);
  return joined || (terms != nullptr && terms->offline) ? Scope::provisional : Scope::local;
}

std::string_view name_of(Scope scope) {
  switch (scope) {
    case Scope::local:
      return "local";
    case Scope::remote:
      return "remote";
    case Scope::provisional:
      break;
  }
  return "provisional";
}

}  // namespace grite
