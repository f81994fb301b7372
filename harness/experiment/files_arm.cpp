#include <algorithm>
#include <utility>

#include "harness/experiment/arm.h"
#include "harness/files/file_tracker.h"

namespace grite::harness::experiment {
namespace {

/// Like `claim task`, it goes on to another task within the round when it loses one.
class FileTactic final : public Tactic {
 public:
  explicit FileTactic(Seat& seat) : seat_(seat), tracker_(seat.tasks, seat.name, seat.dice.below(SIZE_MAX)) {}

  std::optional<TaskNumber> take() override {
    if (seat_.online) tracker_.pull();
    const Share share = seat_.online ? Share::now : Share::later;
    if (const auto left = std::exchange(abandoned_, std::nullopt)) {
      if (tracker_.take_over(task_name(left->task), left->agent, share) != Take::lost) return left->task;
    }
    for (auto ready = tracker_.ready(); !ready.empty(); ready = tracker_.ready()) {
      const std::string& id = ready[seat_.dice.below(ready.size())].id;
      if (tracker_.take(id, share) != Take::lost) return task_number(id);
    }
    return std::nullopt;
  }

  bool finish(const Work& work) override {
    tracker_.edit(task_name(work.task), note_of(work), Share::later);
    unpushed_ = !tracker_.close(task_name(work.task), seat_.online ? Share::now : Share::later);
    return true;
  }

  void clear_after(const Work& work) override { abandoned_ = work; }
  void reconnect() override { unpushed_ = !tracker_.sync(); }
  void deliver() override {
    if (unpushed_) reconnect();
  }
  bool catch_up() override {
    tracker_.pull();
    return false;
  }
  Json record() const override { return tracker_.record(); }

 private:
  Seat& seat_;
  FileTracker tracker_;
  std::optional<Work> abandoned_;
  bool unpushed_ = false;
};

void publish_file(const Site& site, const Pool& pool) {
  std::vector<FileTask> tasks;
  for (TaskNumber task = 0; task < pool.size(); ++task) {
    tasks.push_back({.id = task_name(task), .title = task_name(task)});
    for (const TaskNumber need : pool[task].needs) tasks.back().needs.push_back(task_name(need));
  }
  seed_file_tracker(site.founder, tasks);
}

Audit audit_file(const Site& site, const Testimony& testimony) {
  const std::vector<FileRecord> records = Json(testimony.records);
  const FileAudit history = audit_file_tracker(site.remote, site.clones, records);
  const std::int64_t duplicates = history.completions - history.distinct;
  // The file keeps one body for a task, so the rounds are the agents' word.
  Audit audit{.completions = testimony.completions,
              .duplicate_rate = static_cast<double>(duplicates) /
                                static_cast<double>(std::max<std::int64_t>(history.completions, 1)),
              .overwrites = history.overwrites,
              .lost_writes = history.lost_writes,
              .double_closes = duplicates,
              .converged = history.converged,
              .merge_conflicts = history.conflicts,
              .mismatches = history.discrepancies};
  audit.compare("completions", history.completions, std::ssize(testimony.completions));
  audit.compare("closed tasks", history.distinct,
                static_cast<std::int64_t>(distinct_tasks(testimony.completions)));
  return audit;
}

}  // namespace

Arm files_arm() {
  const auto tactic = [](Seat& seat) -> std::unique_ptr<Tactic> {
    return std::make_unique<FileTactic>(seat);
  };
  return {"files", false, tactic, publish_file, audit_file};
}

}  // namespace grite::harness::experiment
