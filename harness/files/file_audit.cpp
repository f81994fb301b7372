#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "harness/files/file_tracker.h"
#include "harness/files/task_file.h"

namespace grite::harness {
namespace {

/// Each kind of write is about one field.
std::string value_written(const FileTask& task, std::string_view kind) {
  if (kind == "take") return task.assignee;
  return kind == "edit" ? task.body : task.status;
}

struct BranchWrite {
  std::string commit;
  std::string id;
  std::string agent;
  std::string kind;
  std::string task;
  /// The field as its author saw it and left it, by the commit's diff. Both are empty if there is none.
  std::string before{};
  std::string after{};
};

class BranchHistory {
 public:
  explicit BranchHistory(const Workplace& remote) {
    const std::string log = remote.git(
        {"log", "--topo-order", "--reverse", "--patch", "--unified=0", "--format=%x00%H %P%n%s", "main"});
    for (const std::string_view entry : split(log, '\0')) add_commit(split(entry, '\n'));
    std::erase_if(writes_, [&](const BranchWrite& write) { return withdrawn_.contains(write.id); });
  }

  /// Parents first, less the takes that their authors withdrew.
  const std::vector<BranchWrite>& writes() const { return writes_; }
  /// The agent who resolved each.
  const Words& conflicts() const { return conflicts_; }

  /// Whether a later write replaced this one's value with that value in front of it.
  bool knowingly_replaced(const BranchWrite& write) const {
    return std::ranges::any_of(writes_, [&](const BranchWrite& later) {
      return later.task == write.task && later.kind == write.kind && later.before == write.after &&
             later.after != later.before && descends(later.commit, write.commit);
    });
  }

 private:
  void add_commit(const std::vector<std::string_view>& lines) {
    const auto ids = split(trim(lines.at(0)), ' ');
    const std::string commit(ids.at(0));
    parents_[commit].assign(ids.begin() + 1, ids.end());
    const Json note = Json::parse(lines.at(1), nullptr, false);
    if (note.contains("withdraws")) {
      conflicts_.push_back(note.at("agent"));
      withdrawn_.merge(note.at("withdraws").get<std::set<std::string>>());
    }
    if (!note.contains("write")) return;
    BranchWrite write{commit, note.at("write"), note.at("agent"), note.at("kind"), note.at("task")};
    for (const std::string_view line : lines) {
      if (!line.starts_with("-{") && !line.starts_with("+{")) continue;
      const FileTask task = parse_task_file(line.substr(1)).front();
      if (task.id == write.task)
        (line[0] == '-' ? write.before : write.after) = value_written(task, write.kind);
    }
    writes_.push_back(std::move(write));
  }

  bool descends(const std::string& commit, const std::string& ancestor) const {
    std::set<std::string> seen;
    for (Words open = {commit}; !open.empty();) {
      const Words& parents = parents_.at(open.back());
      open.pop_back();
      for (const std::string& parent : parents) {
        if (parent == ancestor) return true;
        if (seen.insert(parent).second) open.push_back(parent);
      }
    }
    return false;
  }

  std::map<std::string, Words> parents_;
  std::vector<BranchWrite> writes_;
  Words conflicts_;
  std::set<std::string> withdrawn_;
};

void mine_branch(const BranchHistory& history, FileAudit& audit) {
  std::set<std::string> closed;
  std::map<std::string, std::string> last_editor;
  for (const BranchWrite& write : history.writes()) {
    if (write.kind == "close") {
      ++audit.completions;
      closed.insert(write.task);
    } else if (write.kind == "edit") {
      const std::string earlier = std::exchange(last_editor[write.task], write.agent);
      if (!earlier.empty() && earlier != write.agent) ++audit.overwrites;
    }
    const FileTask* task = find_file_task(audit.tasks, write.task);
    const bool stands = task != nullptr && value_written(*task, write.kind) == write.after;
    if (write.before != write.after && !stands && !history.knowingly_replaced(write)) ++audit.lost_writes;
  }
  audit.distinct = std::ssize(closed);
  audit.writes = std::ssize(history.writes());
  audit.conflicts = std::ssize(history.conflicts());
}

void check_file_record(const BranchHistory& history, const FileRecord& record, FileAudit& audit) {
  const auto disagree = [&](const std::string& what) {
    audit.discrepancies.push_back(fmt::format("{}: {}", record.agent, what));
  };
  std::set<std::string> missing(record.writes.begin(), record.writes.end());
  Words closed;
  for (const BranchWrite& write : history.writes()) {
    if (write.agent != record.agent) continue;
    if (missing.erase(write.id) == 0) disagree("the branch has a write that it did not record, " + write.id);
    if (write.kind == "close") closed.push_back(write.task);
  }
  audit.lost_writes += std::ssize(missing);
  // What it never pushed has closes and merges that the branch cannot show.
  if (!missing.empty()) return;
  if (closed != record.closed) disagree("its closes on the branch are not those that it recorded");
  if (const auto conflicts = std::ranges::count(history.conflicts(), record.agent);
      conflicts != record.conflicts)
    disagree(fmt::format("it recorded {} conflicts, and the branch has {}", record.conflicts, conflicts));
}

}  // namespace

FileAudit audit_file_tracker(const Workplace& remote, const std::vector<Workplace>& clones,
                             const std::vector<FileRecord>& records) {
  const std::string tip = remote.git({"cat-file", "blob", fmt::format("main:{}", kTaskFile)});
  FileAudit audit{.tasks = parse_task_file(tip)};
  audit.converged = std::ranges::all_of(
      clones, [&](const Workplace& clone) { return read_file_if_exists(clone.dir() / kTaskFile) == tip; });
  const BranchHistory history(remote);
  mine_branch(history, audit);
  for (const FileRecord& record : records) check_file_record(history, record, audit);
  return audit;
}

}  // namespace grite::harness
