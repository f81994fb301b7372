#include "grite/event/payload.h"

#include "grite/event/names.h"

namespace grite {

std::string_view kind_of(const Payload& payload) {
  if (const auto* unknown = std::get_if<Unknown>(&payload)) return unknown->kind;
  return kKindNames.at(payload.index());
}

std::string_view name_of(ReleaseCause cause) {
  return kNames<ReleaseCause>.at(static_cast<std::size_t>(cause));
}

std::string_view name_of(Action action) {
  return kNames<Action>.at(static_cast<std::size_t>(action));
}

std::string_view name_of(Reason reason) {
  return kNames<Reason>.at(static_cast<std::size_t>(reason));
}

std::string_view name_of(AttemptResult result) {
  return kNames<AttemptResult>.at(static_cast<std::size_t>(result));
}

}  // namespace grite
