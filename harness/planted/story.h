#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/cli/workplace.h"
#include "harness/planted/episode.h"
#include "harness/planted/titles.h"
#include "kernels/ops/random.h"

namespace grite::harness::planted {

enum class Venue : std::uint8_t {
  local,    ///< All in one clone that has no remote yet.
  offline,  ///< All in one joined clone, with --offline.
  gated,    ///< In different clones, through the remote.
  apart,    ///< In different clones, with --offline: each sees the others only after a sync.
};

struct Role {
  std::string name;
  std::size_t clone = 0;
  Duration ahead{};

  /// The same actor, at a later or an earlier reading of its clock.
  Role at(Duration offset) const { return {name, clone, offset}; }
};
using Roles = std::vector<Role>;

/// A task or a path.
struct Thing {
  /// What a command calls it.
  std::string word;
  std::string subject;

  bool is_task() const { return word == subject; }
  /// A file in this folder.
  Thing file(std::string_view name) const;
};
using Things = std::vector<Thing>;

/// Writes one episode. Steps are played in the order written.
class Story {
 public:
  Story(Episode& episode, Venue venue, std::size_t first_act, kernels::Random& random, Titles& titles);

  /// Both ends included.
  std::size_t between(std::size_t least, std::size_t most);
  bool coin() { return between(0, 1) == 1; }
  Title title() { return titles_.next(); }

  /// Where the venue has several clones, the first three actors get one each, lowest first.
  Role actor();
  Roles actors(std::size_t count);
  /// A task that all the actors can see.
  Thing task(const Words& flags = {}) { return tasks(1, flags).front(); }
  Things tasks(std::size_t count, const Words& flags = {});
  Thing path();
  Thing task_or_path() { return coin() ? task() : path(); }
  Thing create(const Role& role, const std::string& title, const Words& flags = {});
  Thing lock_file();

  /// Goes on in the next act.
  void sync();
  /// In a gated venue, the steps up to the next sync leave the remote alone.
  void cut_off() { cut_off_ = true; }

  void run(const Role& role, Words words, Exit exit = Exit::ok);
  /// `VERB ID`, or `VERB path GLOB`.
  void act(const Role& role, const std::string& verb, const Thing& thing, const Words& flags = {},
           Exit exit = Exit::ok);
  /// With a lease that outlasts the run.
  void claim(const Role& role, const Thing& thing) { act(role, "claim", thing, {"--ttl", "30d"}); }
  /// With a lease that has run out by the next act.
  void claim_briefly(const Role& role, const Thing& thing) { act(role, "claim", thing, {"--ttl", "10m"}); }
  void refuse(const Role& role, const Thing& thing, const std::string& verb = "claim") {
    act(role, verb, thing, {}, Exit::conflict);
  }
  void wait_in_vain(const Role& role, const Thing& thing, Duration patience);
  void release(const Role& role, const Thing& thing) { act(role, "release", thing); }
  void close(const Role& role, const Thing& task) { act(role, "close", task); }
  /// Closes a task, or releases a path.
  void finish(const Role& role, const Thing& thing) {
    act(role, thing.is_task() ? "close" : "release", thing);
  }
  void complete(const Role& role, const Thing& thing);
  void hold_and_release(const Role& role, const Thing& thing);
  void reopen(const Role& role, const Thing& task) { run(role, {"task", "reopen", task.word}); }
  void comment(const Role& role, const Thing& task);
  void update(const Role& role, const Thing& task, const std::string& flag, const std::string& value);
  void import_locks(std::vector<LockCommit> history);

  void expect(std::string_view mode, const Things& subjects, const Roles& actors,
              const Roles& counterparts = {});

 private:
  bool spread() const { return venue_ == Venue::gated || venue_ == Venue::apart; }

  Episode& episode_;
  Venue venue_;
  std::size_t act_;
  kernels::Random& random_;
  Titles& titles_;
  Role planner_;
  bool cut_off_ = false;
  std::size_t actor_count_ = 0;
  std::size_t task_count_ = 0;
  std::size_t path_count_ = 0;
};

}  // namespace grite::harness::planted
