#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "grite/event/payload.h"

namespace grite {

constexpr int kFormatVersion = 1;

/// How an event entered the log.
enum class Via : std::uint8_t {
  lane,    ///< Directly. A claim, renew, submit or close is then provisional.
  gate,    ///< Once its gate had accepted it.
  import,  ///< From a record of another tool. It counts as gated.
};

/// What an event says, before it is signed.
struct Draft {
  Subject subject;
  Payload payload;
  /// The provisional event that this one repeats.
  std::optional<EventId> confirms;
  /// The newest events of the subject that the writer had seen.
  std::vector<EventId> after;
  Timestamp ts;
  Via via = Via::lane;
  /// The request that wrote it, so that a retry can tell that it was served.
  std::optional<RequestId> request;
};

/// A signed event.
struct Event : Draft {
  EventId id;
  Actor actor;
  /// The exact bytes in the log: the signature, a space, and a JSON object. No line feed.
  std::string line;
  /// Its text is hidden: `payload` and the object in `line` have a placeholder for it, and `line` has no
  /// signature.
  bool redacted = false;

  template <class Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&payload);
  }
  std::string_view kind() const { return kind_of(payload); }
  /// The JSON object within `line`.
  std::string_view json() const { return std::string_view(line).substr(line.find(' ') + 1); }
};

/// Encodes and signs. Throws Error (bad input) if a text is not UTF-8 or the event is over the size limit.
Event sign(Draft draft, const Signer& signer);

/// Why a line is no event.
struct Malformed {
  std::string reason;
};

/// Checks the shape and the signature of a line from anywhere. Any thread may call.
std::variant<Event, Malformed> decode(std::string_view line);

/// Reads a line that `decode` has accepted before, without the cost of its signature.
/// Throws Error if the shape is wrong after all.
Event decode_trusted(std::string_view line);

inline Subject subject_of(const TaskId& task) {
  return task.hex();
}
inline Subject subject_of(const ActorId& actor) {
  return "actor:" + actor.hex();
}

}  // namespace grite
