#include "grite/remote/refs.h"

#include <fmt/format.h>

#include "grite/event/hash.h"

namespace grite {
namespace {

bool has_hex_name(std::string_view ref, std::string_view folder, std::size_t digits) {
  return ref.starts_with(folder) && ref.size() == folder.size() + digits &&
         ref.find_first_not_of("0123456789abcdef", folder.size()) == std::string_view::npos;
}

}  // namespace

std::string lane_ref(unsigned lane) {
  return fmt::format("lanes/{:x}", lane);
}

std::string gate_ref(const Entry& entry) {
  if (!entry.task.paths.empty() || entry.subject.starts_with(kPathPrefix)) return std::string(kPathGate);
  return "gates/" + hash_of<Id<struct GateTag, 1>>(entry.subject).hex();
}

bool is_log_ref(std::string_view ref) {
  return ref == kPathGate || has_hex_name(ref, "gates/", 2) || has_hex_name(ref, "lanes/", 1);
}

}  // namespace grite
