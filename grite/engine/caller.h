#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "grite/event/event.h"
#include "grite/remote/transport.h"
#include "grite/state/entry.h"
#include "grite/state/request.h"

namespace grite {

/// Who is asking, and on what terms. One for each command.
struct Caller {
  std::shared_ptr<const Signer> signer;
  /// Null when the repository has no remote.
  std::shared_ptr<Transport> remote;
  /// The user turned the remote off for good, so claims are local even in a clone that once joined.
  bool standalone = false;
  bool offline = false;
  /// Push each write before returning.
  bool sync_always = false;
  /// The id of the next write. The engine derives the one after it.
  RequestId request;
  /// An earlier try with this `request` may have been served. If it was, its events are the answer.
  bool retry = false;
  /// It is only trying, and will ask again: a refusal is returned, but its collision is not logged.
  bool probing = false;
  /// What the engine has to tell the user besides the result.
  std::vector<std::string> warnings;
};

struct Outcome {
  Verdict verdict = Verdict::accepted;
  /// What the request added to the log.
  std::vector<Event> events;
  /// The subjects that it was about, as they stood right after it.
  std::vector<Entry> entries;
};

struct SyncReport {
  bool pulled = false;
  bool pushed = false;
  std::int64_t events_pulled = 0;
  std::int64_t events_pushed = 0;
  std::int64_t confirmed = 0;
  /// Refs that were missing, rewound or diverged on the remote.
  std::int64_t restored = 0;
};

}  // namespace grite
