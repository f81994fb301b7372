#pragma once

#include <map>
#include <set>
#include <string_view>

#include "grite/event/event.h"

// A redacted event is replaced by its stand-in: the same id, place and effect, with a placeholder for its
// text. The line of a stand-in is `redacted:ID OBJECT`. `decode_trusted` reads it and `decode` does not, so
// none can come in through the log.

namespace grite {

constexpr std::string_view kRedacted = "[redacted]";
constexpr std::string_view kStandInMark = "redacted:";

/// Whether a string member with this name is an id, a name or a path, which a stand-in keeps.
bool survives_redaction(std::string_view member);

/// What some redact events hide. The order in which they are noted does not matter.
class Redactions {
 public:
  /// Ignores all other kinds.
  void note(const Event& event);
  bool empty() const { return named_.empty(); }

  /// Whether all its text is hidden: a redact of its subject names it, or the event that it confirms.
  bool names(const Event& event) const;
  /// Whether any of it is. An imported record repeats the text of its task's other events, so any redact of
  /// the task hides it.
  bool covers(const Event& event) const;
  /// Makes `event` its stand-in if it is covered, and returns whether that changed it.
  bool hide(Event& event) const;

 private:
  std::map<Subject, std::set<EventId>> named_;
};

}  // namespace grite
