#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <vector>

#include "grite/event/event.h"
#include "harness/sim/tally.h"
#include "harness/sim_world/scheduler.h"

namespace grite::harness::sim {

enum class Invariant : std::uint8_t {
  one_winner,
  nothing_lost,
  same_state,
  refusals_logged,
  forward_only,
  convergence,
  /// The engine throws only what a user can act on, and keeps the contracts of Store and Transport.
  no_internal_error,
};

std::string_view name_of(Invariant invariant);

struct Violation {
  Invariant invariant;
  std::string detail;
};

/// What one seed came to.
struct SeedResult {
  Tally tally;
  /// The first. The run ends there.
  std::optional<Violation> violation;
  std::vector<std::string> trace;
};

/// Collects a SeedResult. A violation is recorded and not thrown, since the engine could catch it.
class Journal {
 public:
  Journal(const Scheduler& scheduler, bool tracing) : scheduler_(scheduler), tracing_(tracing) {}

  void count(Count count, std::int64_t times = 1) { result_.tally[count] += times; }
  bool tracing() const { return tracing_; }
  template <class... Args>
  void say(fmt::format_string<Args...> format, Args&&... args) {
    if (tracing_) add_line(fmt::format(format, std::forward<Args>(args)...));
  }
  void fail(Invariant invariant, std::string detail);
  bool failed() const { return result_.violation.has_value(); }

  SeedResult& result() { return result_; }

 private:
  void add_line(std::string_view text);

  const Scheduler& scheduler_;
  bool tracing_;
  SeedResult result_;
};

/// A task's prefix, or a path as it is.
std::string brief(const Subject& subject);
/// `gated claim 4f2a91c0 of 77aa01bc by a1`.
std::string describe(const Event& event);

}  // namespace grite::harness::sim
