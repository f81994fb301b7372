// Each command on the most awkward logs, at ten times a size against that size. Linear cost gives a ratio of
// 10. The figures are CPU time, which other work on the machine disturbs least.

#include <sys/resource.h>

#include <map>

#include "grite/event/hash.h"
#include "grite/log/git_store.h"
#include "grite/log/message.h"
#include "tests/bench/stopwatch.h"
#include "tests/reliability/limits/backlogs.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

constexpr int kUsualSize = 10'000;
/// Ten, and room for sorting, deeper indexes and caches that no longer hold everything.
constexpr double kTargetRatio = 15;

/// CPU milliseconds, by step.
using Costs = std::map<std::string, double>;

double children_cpu_ms() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  const auto ms = [](timeval time) {
    return 1e3 * static_cast<double>(time.tv_sec) + 1e-3 * static_cast<double>(time.tv_usec);
  };
  return ms(usage.ru_utime) + ms(usage.ru_stime);
}

/// Without the daemon, whose time would not be counted.
double cpu_ms_of(const Checkout& clone, const Args& args, int exit = 0) {
  const double before = children_cpu_ms();
  const Output output = clone.with("GRITE_NO_DAEMON", "1").human(args);
  if (output.exit != exit)
    throw std::runtime_error(fmt::format("`{}` gave {}: {}", fmt::join(args, " "), output.exit, output.err));
  return children_cpu_ms() - before;
}

/// `top` waits for all other tasks, and `ready` for none.
Costs backlog_costs(const std::string& backlog, int top, int ready) {
  Sandbox box;
  const Checkout clone = box.repository();
  write_file(box / "backlog.jsonl", backlog);
  const std::string first = fmt::format("t-{}", ready);
  const std::string last = fmt::format("t-{}", top);
  return {{"import", cpu_ms_of(clone, {"import", box / "backlog.jsonl"})},
          {"task list --ready", cpu_ms_of(clone, {"task", "list", "--ready"})},
          {"dep add of a cycle", cpu_ms_of(clone, {"task", "dep", "add", first, "--blocked-by", last}, 2)},
          {"dep tree", cpu_ms_of(clone, {"task", "dep", "tree", last})},
          {"claim task", cpu_ms_of(clone, {"claim", "task"})},
          {"close", cpu_ms_of(clone, {"close", first})},
          {"doctor", cpu_ms_of(clone, {"doctor"})},
          {"rebuild", cpu_ms_of(clone, {"rebuild"})},
          {"export", cpu_ms_of(clone, {"export", "--out", box / "export.json"})}};
}

Costs blocker_chain(int size) {
  return backlog_costs(tied_backlog(size, [](int i) { return Ties{.blocker = i - 1}; }), size - 1, 0);
}

Costs parent_chain(int size) {
  return backlog_costs(tied_backlog(size, [](int i) { return Ties{.parent = i - 1}; }), 0, size - 1);
}

Costs one_parent(int size) {
  return backlog_costs(tied_backlog(size, [](int i) { return Ties{.parent = i > 0 ? 0 : -1}; }), 0, 1);
}

/// The events of one task that one clone knows.
class TaskLog {
 public:
  static Subject subject() { return hash_of<TaskId>("busy").hex(); }

  /// Of eight events, two are comments, two add a label, one removes a label, and three are a claim's life.
  void work(const Signer& agent, int count, Via claims_via) {
    for (int round = 0; round < count / 8; ++round) {
      const std::string label = hash_of<TaskId>(heads_.front().hex()).hex();
      const Timestamp end = kStart + std::chrono::hours{2};
      const EventId claim = add(agent, Claim{end}, claims_via);
      add(agent, Label{.add = {label}});
      add(agent, Label{.add = {"busy"}});
      add(agent, Comment{"The fault is near " + label});
      add(agent, Renew{claim, end + std::chrono::hours{1}}, claims_via);
      add(agent, Comment{"Out of time"});
      add(agent, Label{.remove = {"busy"}});
      add(agent, Release{claim});
    }
  }

  EventId add(const Signer& agent, Payload payload, Via via = Via::lane) {
    events_.push_back(
        sign({subject(), std::move(payload), {}, heads_, kStart + Duration{events_.size()}, via}, agent));
    heads_ = {events_.back().id};
    return heads_.front();
  }

  /// Two agents work at once, and then each sees what the other did.
  void work_together(const Signer& one, const Signer& other, int count) {
    const std::vector<EventId> before = heads_;
    work(one, count / 2, Via::lane);
    const EventId first = std::exchange(heads_, before).front();
    work(other, count / 2, Via::lane);
    heads_.push_back(first);
  }

  /// Gives them to a clone that grite has not run in.
  void store_in(const Checkout& clone) const {
    constexpr std::size_t kEventsPerCommit = 250;
    const auto store = open_git_store(clone.grite_dir());
    const auto lock = store->lock(LockName::store);
    std::vector<CommitId> parents;
    for (std::span rest = events_; !rest.empty();) {
      const auto some = rest.first(std::min(rest.size(), kEventsPerCommit));
      parents = {store->write_commit(parents, commit_message(some))};
      rest = rest.subspan(some.size());
    }
    store->set_head(parents.front());
  }

 private:
  static inline const Timestamp kStart = from_unix_ms(1'700'000'000'000);

  std::vector<Event> events_;
  std::vector<EventId> heads_;
};

/// With `concurrent`, two clones do half of the work while they sync often, and half apart.
Costs busy_task(int size, bool concurrent) {
  const Signer one(hash_of<KeySeed>("one"), "one");
  const Signer other(hash_of<KeySeed>("other"), "other");
  constexpr int kBetweenSyncs = 16;
  Sandbox box;
  const Checkout clone = box.clone("one");
  TaskLog log;
  log.add(one, Create{.fields = {.title = "A busy task"}});
  for (int done = 0; concurrent && done < size / 2; done += kBetweenSyncs)
    log.work_together(one, other, kBetweenSyncs);
  concurrent ? log.work_together(one, other, size / 2) : log.work(one, size, Via::gate);
  log.store_in(clone);
  const Subject task = TaskLog::subject();
  Costs costs = {{"rebuild", cpu_ms_of(clone, {"--offline", "rebuild"})}};
  cpu_ms_of(clone, {"sync"});
  const Checkout fresh = box.clone("fresh");
  costs["a fresh clone's join"] = cpu_ms_of(fresh, {"sync"});
  costs["one more write"] = cpu_ms_of(clone, {"task", "comment", task, "--body", "One more"});
  costs["task show"] = cpu_ms_of(clone, {"task", "show", task});
  costs["claim"] = cpu_ms_of(clone, {"claim", task});
  cpu_ms_of(fresh, {"task", "comment", task, "--body", "At the same time"});
  costs["merging a concurrent write"] = cpu_ms_of(fresh, {"sync"});
  return costs;
}

/// A row for each step. The first row that is asked for measures them all.
void add_shape(const std::string& shape, const std::function<Costs(int)>& measure, const Args& steps) {
  const auto measured = std::make_shared<std::map<int, Costs>>();
  for (const std::string& step : steps) {
    add_row(fmt::format("{}: {}, 100,000 against 10,000", shape, step), [=] {
      const auto cost_at = [&](int size) {
        if (!measured->contains(size)) measured->emplace(size, measure(size));
        return measured->at(size).at(step);
      };
      const double usual = cost_at(kUsualSize);
      return Row{cost_at(10 * kUsualSize), usual, kTargetRatio, "CPU ms"};
    });
  }
}

bool add_shapes() {
  const Args on_tasks = {
      "import", "task list --ready", "claim task", "close", "dep add of a cycle", "dep tree",
      "doctor", "rebuild",           "export"};
  add_shape("a chain of blockers", blocker_chain, on_tasks);
  add_shape("a chain of parents", parent_chain, on_tasks);
  add_shape("children of one parent", one_parent, on_tasks);
  const Args on_events = {"one more write", "claim",
                          "task show",      "merging a concurrent write",
                          "rebuild",        "a fresh clone's join"};
  add_shape(
      "events of one task in a line", [](int size) { return busy_task(size, false); }, on_events);
  add_shape(
      "events of one task from two clones", [](int size) { return busy_task(size, true); }, on_events);
  return true;
}

[[maybe_unused]] const bool kAdded = add_shapes();

}  // namespace
}  // namespace grite::test
