#include "harness/files/file_tracker.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "harness/cli/stop.h"
#include "harness/files/task_file.h"

// The subject of each write's commit, and of each merge that had a conflict, is JSON, for the audit.

namespace grite::harness {
namespace {

/// The longest wait after a first refusal and after any, in attempts' lengths, and then in time.
constexpr int kFirstBackOff = 8;
constexpr int kWidestBackOff = 48;
constexpr Duration kLongestBackOff{4000};
/// So many refusals in a row with the branch unmoved are no race.
constexpr int kMostIdleRefusals = 10;

void commit_task_file(const Workplace& clone, const std::vector<FileTask>& tasks,
                      const std::string& subject) {
  replace_file(clone.dir() / kTaskFile, format_task_file(tasks));
  clone.git({"commit", "-q", "--all", "--allow-empty", "-m", subject});
}

}  // namespace

void to_json(Json& json, const FileRecord& record) {
  json = {{"agent", record.agent},
          {"writes", record.writes},
          {"closed", record.closed},
          {"conflicts", record.conflicts},
          {"back_offs", record.back_offs},
          {"pushes", record.pushes},
          {"refused_pushes", record.refused_pushes}};
}

void from_json(const Json& json, FileRecord& record) {
  record = {.agent = json.at("agent"),
            .writes = json.at("writes"),
            .closed = json.at("closed"),
            .conflicts = json.at("conflicts"),
            .back_offs = json.at("back_offs"),
            .pushes = json.at("pushes"),
            .refused_pushes = json.at("refused_pushes")};
}

class FileTracker::Impl {
 public:
  Impl(Workplace clone, std::string agent, std::uint64_t seed)
      : clone_(std::move(clone)), record_{.agent = std::move(agent)}, jitter_(seed) {}

  const std::vector<FileTask>& tasks() const { return tasks_; }
  const FileRecord& record() const { return record_; }

  bool pull() {
    throw_if_interrupted();
    if (!clone_.try_git({"fetch", "-q", "--no-tags", "origin", "main"}).ok()) return false;
    std::string tip = read_file(clone_.dir() / ".git" / "FETCH_HEAD");
    if (tip == merged_tip_) return true;
    const ProcessResult merge = clone_.try_git({"merge", "-q", "--no-stat", "-m", "Merge", "FETCH_HEAD"});
    if (!merge.ok()) {
      if (merge.out.find("CONFLICT (content)") == std::string::npos)
        throw Error(Exit::environment, fmt::format("{} cannot merge: {}", record_.agent, trim(merge.err)));
      resolve();
    }
    tasks_ = parse_task_file(read_file(clone_.dir() / kTaskFile));
    merged_tip_ = std::move(tip);
    return true;
  }

  /// Whether nothing is left unpushed.
  bool push() {
    auto started = std::chrono::steady_clock::now();
    for (int width = kFirstBackOff, idle = 0; !unpushed_.empty();) {
      const ProcessResult result = clone_.try_git({"push", "--porcelain", "origin", "main"});
      ++record_.pushes;
      if (result.ok()) break;
      if (result.out.find("rejected]") == std::string::npos) return false;
      ++record_.refused_pushes;
      back_off(width * std::chrono::ceil<Duration>(std::chrono::steady_clock::now() - started));
      started = std::chrono::steady_clock::now();
      const std::string tip = merged_tip_;
      if (!pull()) return false;
      idle = tip == merged_tip_ ? idle + 1 : 0;
      width = idle == 0 ? std::min(3 * width, kWidestBackOff) : 2;
      if (idle == kMostIdleRefusals)
        throw Error(Exit::environment,
                    fmt::format("the remote refuses every push of {}: {}", record_.agent, trim(result.err)));
    }
    unpushed_.clear();
    unpushed_conflicts_ = 0;
    return true;
  }

  Take take(std::string_view id, std::string_view holder, Share share) {
    FileTask& wanted = task(id);
    if (wanted.status == "closed" || wanted.assignee != holder) return Take::lost;
    wanted.status = "in_progress";
    wanted.assignee = record_.agent;
    const bool pushed = commit("take", id, share);
    if (task(id).assignee != record_.agent) return Take::lost;
    return pushed ? Take::won : Take::unconfirmed;
  }

  bool edit(std::string_view id, std::string_view body, Share share) {
    task(id).body = to_utf8(body);
    return commit("edit", id, share);
  }

  bool close(std::string_view id, Share share) {
    task(id).status = "closed";
    record_.closed.emplace_back(id);
    return commit("close", id, share);
  }

 private:
  struct Unpushed {
    std::string id;
    std::string task;
    bool is_take = false;
  };

  FileTask& task(std::string_view id) {
    const auto found = std::ranges::find(tasks_, id, &FileTask::id);
    if (found != tasks_.end()) return *found;
    throw Error(Exit::not_found, fmt::format("{} has no task {}", kTaskFile, id));
  }

  bool commit(std::string_view kind, std::string_view task, Share share) {
    throw_if_interrupted();
    const std::string id = fmt::format("{}/{}", record_.agent, ++commits_);
    const Json note = {{"write", id}, {"agent", record_.agent}, {"kind", kind}, {"task", task}};
    commit_task_file(clone_, tasks_, note.dump());
    record_.writes.push_back(id);
    unpushed_.push_back({id, std::string(task), kind == "take"});
    return share == Share::now && push();
  }

  void back_off(Duration widest) {
    const auto most = static_cast<std::uint64_t>(std::min(widest, kLongestBackOff).count());
    rest(Duration(jitter_() % (most + 1)));
  }

  /// Ends a merge that has stopped at a conflict. No task is ever added, removed or moved.
  void resolve() {
    const auto stage = [&](int number) {
      return parse_task_file(clone_.git({"cat-file", "blob", fmt::format(":{}:{}", number, kTaskFile)}));
    };
    const std::vector<FileTask> base = stage(1);
    const std::vector<FileTask> theirs = stage(3);
    for (std::size_t i = 0; i < tasks_.size(); ++i)
      tasks_[i] = merge_file_task(base.at(i), tasks_[i], theirs.at(i));

    const Words withdrawn = withdraw_lost_takes();
    if (unpushed_.empty()) {
      clone_.git({"reset", "-q", "--hard", "FETCH_HEAD"});
      record_.conflicts -= std::exchange(unpushed_conflicts_, 0);
      return;
    }
    commit_task_file(clone_, tasks_, Json{{"agent", record_.agent}, {"withdraws", withdrawn}}.dump());
    ++record_.conflicts;
    ++unpushed_conflicts_;
  }

  Words withdraw_lost_takes() {
    Words withdrawn;
    for (const Unpushed& write : unpushed_) {
      if (write.is_take && task(write.task).assignee != record_.agent) withdrawn.push_back(write.id);
    }
    for (const std::string& id : withdrawn) {
      std::erase_if(unpushed_, [&](const Unpushed& write) { return write.id == id; });
      std::erase(record_.writes, id);
      ++record_.back_offs;
    }
    return withdrawn;
  }

  Workplace clone_;
  FileRecord record_;
  std::mt19937_64 jitter_;
  std::vector<FileTask> tasks_;
  /// FETCH_HEAD, as of the last merge.
  std::string merged_tip_;
  std::vector<Unpushed> unpushed_;
  std::int64_t unpushed_conflicts_ = 0;
  std::int64_t commits_ = 0;
};

FileTracker::FileTracker(Workplace clone, std::string agent, std::uint64_t seed)
    : impl_(std::make_unique<Impl>(std::move(clone), std::move(agent), seed)) {
  if (!pull())
    throw Error(Exit::environment,
                fmt::format("{} cannot fetch the branch with {}", record().agent, kTaskFile),
                "seed the tracker first, and cut a clone off only once it has the file");
}

FileTracker::~FileTracker() = default;

bool FileTracker::pull() {
  return impl_->pull();
}

std::vector<FileTask> FileTracker::tasks() const {
  return impl_->tasks();
}

std::vector<FileTask> FileTracker::ready() const {
  const auto is_closed = [&](const std::string& id) {
    const FileTask* needed = find_file_task(impl_->tasks(), id);
    return needed != nullptr && needed->status == "closed";
  };
  std::vector<FileTask> ready;
  std::ranges::copy_if(impl_->tasks(), std::back_inserter(ready), [&](const FileTask& task) {
    return task.status == "open" && task.assignee.empty() && std::ranges::all_of(task.needs, is_closed);
  });
  return ready;
}

Take FileTracker::take(std::string_view id, Share share) {
  return impl_->take(id, "", share);
}

Take FileTracker::take_over(std::string_view id, std::string_view holder, Share share) {
  return impl_->take(id, holder, share);
}

bool FileTracker::edit(std::string_view id, std::string_view body, Share share) {
  return impl_->edit(id, body, share);
}

bool FileTracker::close(std::string_view id, Share share) {
  return impl_->close(id, share);
}

bool FileTracker::sync() {
  return pull() && impl_->push();
}

const FileRecord& FileTracker::record() const {
  return impl_->record();
}

void seed_file_tracker(const Workplace& clone, const std::vector<FileTask>& tasks) {
  replace_file(clone.dir() / kTaskFile, "");
  clone.git({"add", kTaskFile});
  commit_task_file(clone, tasks, "Add the tasks");
  clone.git({"push", "-q", "origin", "main"});
}

}  // namespace grite::harness
