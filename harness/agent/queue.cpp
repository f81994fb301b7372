#include "harness/agent/queue.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "harness/cli/stop.h"

namespace grite::harness {
namespace {

using QueueClock = std::chrono::steady_clock;

struct Patience {
  Duration longest_pause;
  /// From a submit to its close.
  Duration landing;
};
constexpr Patience kLocalPatience{Duration{500}, std::chrono::seconds(10)};
constexpr Patience kRemotePatience{Duration{3000}, std::chrono::seconds(60)};
constexpr Duration kShortestPause{50};
/// A task can be ready and not to be had, because somebody has claimed its path.
constexpr int kMostIdleRefusals = 3;
constexpr int kMostFailuresRunning = 5;

class QueueWatch {
 public:
  QueueWatch(const Workplace& place, const Plan& plan)
      : place_(place), plan_(plan), patience_(plan.remote.empty() ? kLocalPatience : kRemotePatience) {}

  std::optional<Json> claim() {
    int failures = 0;
    for (Duration pause = kShortestPause;; pause = std::min(2 * pause, patience_.longest_pause)) {
      try {
        throw_if_interrupted();
        if (std::optional<Json> claimed = look(); claimed || idle_looks_ >= kMostIdleRefusals) return claimed;
        failures = 0;
      } catch (const Error& error) {
        if (error.exit() != Exit::environment || ++failures == kMostFailuresRunning) throw;
        pause = patience_.longest_pause;
      }
      rest(pause);
    }
  }

 private:
  std::optional<Json> look() {
    if (!plan_.remote.empty()) place_.grite({"sync"});
    const Json listed = place_.grite({"task", "list", "--label", plan_.queue});
    bool ready = false;
    bool busy = false;
    for (const Json& task : listed.at("tasks")) {
      const std::string status = task.at("status");
      ready = ready || status == "ready";
      busy = busy || status == "held" || status == "submitted";
      if (status == "submitted") reopen_if_overdue(task);
    }
    idle_looks_ = busy ? 0 : ready ? idle_looks_ + 1 : kMostIdleRefusals;
    return ready ? try_claim() : std::nullopt;
  }

  std::optional<Json> try_claim() const {
    try {
      return place_.grite({"claim", "task", "--label", plan_.queue, "--pid", std::to_string(::getpid()),
                           "--ttl", fmt::format("{}ms", plan_.lease.count())});
    } catch (const Error& error) {
      if (error.exit() != Exit::not_found && error.exit() != Exit::conflict) throw;
      return std::nullopt;
    }
  }

  /// By this process's clock, since the submitter's may be wrong.
  void reopen_if_overdue(const Json& task) {
    const auto seen = submits_seen_.try_emplace(task.at("submitted").dump(), QueueClock::now()).first->second;
    if (QueueClock::now() - seen >= patience_.landing) place_.ask({"task", "reopen", task.at("id")});
  }

  const Workplace& place_;
  const Plan& plan_;
  Patience patience_;
  int idle_looks_ = 0;
  std::map<std::string, QueueClock::time_point> submits_seen_;
};

}  // namespace

std::optional<Json> claim_next(const Workplace& place, const Plan& plan) {
  return QueueWatch(place, plan).claim();
}

}  // namespace grite::harness
