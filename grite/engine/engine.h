#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "grite/base/world.h"
#include "grite/engine/caller.h"
#include "grite/log/keyring.h"
#include "grite/view/view.h"

namespace grite {

/// What an import adds, all in one step.
struct ImportPlan {
  /// Signed with the import key, each after those that it follows.
  std::vector<Event> imported;
  /// Subjects and payloads for the caller to sign, in order, on top of `imported`. No rule judges them.
  std::vector<Draft> edits;
};

struct SyncState {
  bool joined = false;
  /// Events that the remote is not known to have, and the time of the oldest.
  std::int64_t unsent = 0;
  std::optional<Timestamp> unsent_since;
  /// Pushes to a gate whose outcome is not known yet.
  std::int64_t pending = 0;
  std::optional<Timestamp> last_fetch;
};

/// One clone's log, with the only path that writes to it. Any number of threads may call at once, and any
/// number of engines may share a store. Failures throw Error.
class Engine {
 public:
  /// `view_path` is a file name or an SQLite URI.
  Engine(Store& store, std::string view_path, World& world);
  ~Engine();

  Keyring& keyring();
  bool joined();

  /// Joins the remote if this is the clone's first use and the remote holds a log. Every command starts here.
  /// A remote that cannot be reached is a warning.
  void greet(Caller& caller);

  /// Runs `reader` on one snapshot of the view, which is first brought up to the log.
  /// If the view turns out to be damaged, it is rebuilt and `reader` runs again from the start.
  void read(const std::function<void(const View&)>& reader);

  /// `View::resolve`, after a fetch if the task is not known here.
  TaskId resolve(Caller& caller, std::string_view name);

  /// Decides, signs, appends and applies. On return the outcome's events are durable, a collision too.
  Outcome perform(Caller& caller, const Request& request);

  /// Runs `planner` under the store lock and adds what it returns: all of it, or nothing if anything throws.
  void import(Caller& caller, const std::function<ImportPlan(const View&)>& planner);

  /// Makes `tips`, whose commits are durable in the store, part of the log, and returns how many events that
  /// added.
  std::int64_t adopt(std::span<const CommitId> tips);

  /// Takes in the remote's events, unless some process of the clone has within `max_age`. It sends nothing.
  void fetch(Caller& caller, Duration max_age = {});

  /// Takes in the remote's events, confirms the clone's provisional ones, and sends what the remote lacks.
  SyncReport sync(Caller& caller);
  SyncState sync_state();

  /// The collisions that withdrew provisional events of `actor` (absent: of any actor of this clone) and that
  /// it has not been shown. Those of a named actor then count as shown.
  std::vector<Event> take_losses(const std::optional<ActorId>& actor);

  /// Builds the view again from the log, checking every signature.
  void rebuild();

  /// Checks every signature and folds the whole log afresh. Returns how the view differs from that, if it
  /// does.
  std::vector<std::string> audit();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace grite
