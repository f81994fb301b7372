#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "grite/log/store.h"
#include "grite/log/survey.h"
#include "grite/os/environment.h"
#include "grite/os/file_lock.h"

namespace grite {

struct RepairReport {
  /// What was done, and what could not be had: a sentence each.
  std::vector<std::string> repairs;
  std::vector<std::string> lost;
  /// The folder with all that was moved aside or replaced. Empty if nothing was.
  std::filesystem::path kept;
};

/// The steps that mend a store, in their order. None deletes anything, and a repair that is killed can be run
/// again. It keeps repacks out while it exists. Failures throw Error.
class StoreRepair {
 public:
  /// Gives the signed lines that the view holds.
  using LineSource = std::function<void(const std::function<void(std::string_view line)>&)>;

  /// `name` is for this repair's folder within `damaged`.
  StoreRepair(Store& store, std::filesystem::path grite_dir, Environment env, const std::string& name);

  /// Mends the small files. The caller holds the store lock; for each later step, the remote lock too.
  void mend_files();
  /// Leaves only intact objects in the store, and only fetched refs whose history is whole.
  void sift_objects();

  /// Whether the head must be found again. It adds the head to `evidence`.
  bool is_log_broken(Evidence& evidence);
  bool lacks_commits(const Evidence& evidence);
  /// Moves the objects of another store into this one.
  void take_objects(const std::filesystem::path& other_store);
  /// For a caller that has let go of the store lock, or taken objects.
  void look_again() { survey_.reset(); }
  bool is_whole(const CommitId& commit) { return survey().is_whole(commit); }
  /// Sets a head that reaches every event that can still be had. Those whose commits are missing, or lie
  /// above a missing one, go into new commits.
  void restore_log(const Evidence& evidence, const LineSource& view_lines);

  /// Moves a file of the grite folder, if it is there, into this repair's folder.
  void keep(const std::filesystem::path& file);
  RepairReport& report() { return report_; }

 private:
  const Survey& survey();
  /// Returns where to put `file` in this repair's folder.
  std::filesystem::path make_room_for(const std::filesystem::path& file);
  void keep_copy(const std::filesystem::path& file);
  bool git_succeeds(std::vector<std::string> argv, std::string input = {}) const;
  void sift_pack(const std::filesystem::path& stem);
  void sift_fetched_refs();
  void report_losses(const Evidence& evidence, const CommitSet& log,
                     const std::unordered_set<EventId>& saved);

  Store& store_;
  std::filesystem::path dir_;
  std::filesystem::path git_dir_;
  std::filesystem::path kept_;
  Environment env_;
  FileLock no_repack_;
  ObjectDatabase objects_;
  std::optional<Survey> survey_;
  /// Some objects were beyond reading.
  bool objects_were_damaged_ = false;
  RepairReport report_;
};

}  // namespace grite
