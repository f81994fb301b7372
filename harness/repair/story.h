#pragma once

#include <map>
#include <set>
#include <string>

#include "harness/cli/workplace.h"
#include "harness/repair/backlog.h"
#include "harness/repair/progress.h"

namespace grite::harness {

/// What became of one task during this run.
struct Effort {
  std::string path;
  /// Who holds it, since when, and who closed it.
  std::string holder;
  Timestamp held_since;
  std::string closer;
  std::set<std::string> attempts;
  std::size_t candidates = 0;
  /// Those of them that were skipped, as they compile to code that was already tried.
  std::size_t same_code = 0;
  /// The summary of the newest attempt, and of the one that succeeded.
  std::string note;
  std::string fix;
};

/// Follows a run in the log, and tells of it.
class Story {
 public:
  /// Events that the tasks already have are no part of it.
  Story(Workplace repository, const Backlog& backlog, Progress& progress);

  /// Takes in and shows the new events. Throws Error.
  void follow(std::size_t agents);

  /// By the task's id.
  const std::map<std::string, Effort>& efforts() const { return efforts_; }

 private:
  Json recent_events() const;
  void take(const Json& event, Effort& effort);
  void take_attempt(const Json& event, Effort& effort);
  void tell(const Json& event, const Effort& effort, const Span& verb, const std::string& detail = {});

  Workplace repository_;
  Progress& progress_;
  /// Early enough for the events of a machine whose clock is behind.
  Timestamp since_;
  std::set<std::string> seen_;
  std::map<std::string, Effort> efforts_;
  std::size_t closed_before_ = 0;
};

}  // namespace grite::harness
