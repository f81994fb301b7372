#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "harness/cli/workplace.h"

// A tracker kept as people keep one in git: a JSONL file on `main`, one line a task.

namespace grite::harness {

struct FileTask {
  std::string id;
  std::string title;
  /// `open`, `in_progress` or `closed`.
  std::string status = "open";
  std::string assignee{};
  std::string body{};
  /// Ids of the tasks that must be closed first.
  std::vector<std::string> needs{};
};

/// What one agent knows of its own work. It converts to and from Json, to pass between processes.
struct FileRecord {
  std::string agent;
  /// The id of each write that it committed and did not itself withdraw, pushed or not.
  std::vector<std::string> writes;
  /// The task of each of its closes.
  std::vector<std::string> closed;
  /// Merges in which git found a textual conflict, less those that it threw away with a withdrawn take.
  std::int64_t conflicts = 0;
  /// Takes that it withdrew, because another's was on the branch first.
  std::int64_t back_offs = 0;
  std::int64_t pushes = 0;
  std::int64_t refused_pushes = 0;
};
void to_json(Json& json, const FileRecord& record);
void from_json(const Json& json, FileRecord& record);

/// When a write is pushed: at once, or with the next one that is.
enum class Share : std::uint8_t { now, later };

enum class Take : std::uint8_t {
  /// The branch says so.
  won,
  /// It is not free, or another's take was pushed first. Nothing of this one is left.
  lost,
  /// It is committed, but not pushed: `Share::later`, or the remote cannot be reached.
  unconfirmed
};

/// One agent's use of the file in its own clone. A refused push is followed by a jittered wait, a fetch and
/// git's three-way merge, until it is accepted; it is never forced. A textual conflict is resolved field by
/// field. Where both sides changed one field the merger's value wins, except that a task stays with whoever
/// pushed a take first. One thread may call. Methods throw Error if git fails, and Interrupted.
class FileTracker {
 public:
  /// Checks out, in a new clone, the branch that `seed_file_tracker` has made. No other tracker has the name
  /// `agent`. `seed` is for the jitter.
  FileTracker(Workplace clone, std::string agent, std::uint64_t seed);
  ~FileTracker();

  /// Fetches and merges. False if the remote cannot be reached.
  bool pull();
  /// As the clone's file has them. They start no process.
  std::vector<FileTask> tasks() const;
  /// Open, unassigned, and needing only closed tasks.
  std::vector<FileTask> ready() const;

  /// Marks a task as this agent's and in progress. It does not pull first.
  Take take(std::string_view id, Share share = Share::now);
  /// The same for a task that `holder` has abandoned.
  Take take_over(std::string_view id, std::string_view holder, Share share = Share::now);
  /// Each is one commit, and returns whether that is pushed.
  bool edit(std::string_view id, std::string_view body, Share share = Share::later);
  bool close(std::string_view id, Share share = Share::now);

  /// Pulls, and pushes what is unpushed. Once all agents have, one more `pull` each makes the clones equal.
  bool sync();

  const FileRecord& record() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// Pushes the first version of the file from a new clone.
void seed_file_tracker(const Workplace& clone, const std::vector<FileTask>& tasks);

/// What the branch's history shows.
struct FileAudit {
  /// Closes, and the distinct tasks among them. The difference is duplicate work.
  std::int64_t completions = 0;
  std::int64_t distinct = 0;
  std::int64_t writes = 0;
  /// Edits of a body that another agent had edited last, seen or not.
  std::int64_t overwrites = 0;
  /// Merges that had a textual conflict. A conflict need lose nothing.
  std::int64_t conflicts = 0;
  /// Writes that a merge replaced with a value whose author had not seen them, or that never reached the
  /// branch.
  std::int64_t lost_writes = 0;
  /// Every clone's file is the branch's.
  bool converged = false;
  /// The file at the tip.
  std::vector<FileTask> tasks;
  /// Where the history and the agents' records disagree, in words. Empty in a sound run.
  std::vector<std::string> discrepancies;
};

/// `remote` is the bare repository. `records` has one entry for each agent that lived to give one.
FileAudit audit_file_tracker(const Workplace& remote, const std::vector<Workplace>& clones,
                             const std::vector<FileRecord>& records);

}  // namespace grite::harness
