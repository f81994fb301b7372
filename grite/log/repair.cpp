#include "grite/log/repair.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <set>

#include "grite/log/actor_files.h"
#include "grite/log/git_store.h"
#include "grite/log/message.h"
#include "grite/log/ref_files.h"
#include "grite/log/store_git.h"
#include "grite/log/store_layout.h"

namespace grite {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kSalvageBytes = std::size_t{2} << 20;
constexpr std::size_t kHolesNamed = 5;

void move_durably(const fs::path& from, const fs::path& to) {
  make_directories(to.parent_path());
  if (::rename(from.c_str(), to.c_str()) != 0) throw file_error("move", from, errno);
  sync_path(to.parent_path());
}

/// Writes lines into commits on top of `parents`.
class Salvage {
 public:
  Salvage(Store& store, std::vector<CommitId> parents) : store_(store), parents_(std::move(parents)) {}

  void add(std::string_view line) {
    lines_.append(line).append("\n");
    ++count_;
    if (lines_.size() >= kSalvageBytes) commit();
  }

  std::size_t count() const { return count_; }

  /// The commit that reaches it all, if there is anything.
  std::optional<CommitId> finish() {
    if (!lines_.empty() || parents_.size() > 1) commit();
    return parents_.empty() ? std::nullopt : std::optional(parents_.front());
  }

 private:
  void commit() {
    parents_ = {store_.write_commit(parents_, commit_message({}) + (lines_.empty() ? "" : "\n") + lines_)};
    lines_.clear();
  }

  Store& store_;
  std::vector<CommitId> parents_;
  std::string lines_;
  std::size_t count_ = 0;
};

}  // namespace

StoreRepair::StoreRepair(Store& store, fs::path grite_dir, Environment env, const std::string& name)
    : store_(store),
      dir_(std::move(grite_dir)),
      git_dir_(store_path(dir_)),
      kept_(dir_ / "damaged" / name),
      env_(std::move(env)),
      no_repack_(FileLock::acquire(dir_ / "repack.flock")),
      objects_(git_dir_ / "objects") {}

fs::path StoreRepair::make_room_for(const fs::path& file) {
  // It may come to hold a private key.
  make_directories(kept_, 0700);
  report_.kept = kept_;
  fs::path place = kept_ / file.lexically_relative(dir_);
  make_directories(place.parent_path());
  while (fs::exists(place)) place += "~";
  return place;
}

void StoreRepair::keep(const fs::path& file) {
  if (fs::exists(file)) move_durably(file, make_room_for(file));
}

void StoreRepair::keep_copy(const fs::path& file) {
  if (const auto text = read_file_if_exists(file)) replace_file(make_room_for(file), *text, {.sync = true});
}

bool StoreRepair::git_succeeds(std::vector<std::string> argv, std::string input) const {
  return git_in_store(dir_, env_, std::move(argv), std::move(input)).ok();
}

const Survey& StoreRepair::survey() {
  if (!survey_) {
    objects_.close();
    survey_.emplace(objects_);
  }
  return *survey_;
}

void StoreRepair::mend_files() {
  if (!git_succeeds({"git", "config", "--list", "--file", git_dir_ / "config"})) keep(git_dir_ / "config");
  for (const fs::path& file : layout_faults(git_dir_)) {
    keep(file);
    report_.repairs.push_back("made " + file.lexically_relative(dir_).string() + " again");
  }
  complete_layout(git_dir_);
  if (!has_sound_packed_refs(git_dir_)) {
    // The head may have been among them.
    mark_started(git_dir_, true);
    keep(git_dir_ / "packed-refs");
    report_.repairs.emplace_back("moved the garbled packed-refs aside");
  }
  for (const fs::path& file : damaged_actor_files(dir_)) {
    keep(file);
    const std::string name = file.lexically_relative(dir_);
    report_.repairs.push_back("moved the damaged " + name + " aside");
    report_.lost.push_back("the actor of " + name +
                           ": a new one takes its place, and its claims must expire or be released by force");
  }
}

void StoreRepair::sift_pack(const fs::path& stem) {
  const fs::path pack = stem.string() + ".pack";
  const fs::path index = stem.string() + ".idx";
  if (git_succeeds({"git", "verify-pack", index})) return;
  const std::string name = stem.filename();
  // With its index, all but the damaged objects can be read. Without, those before the damage.
  objects_.copy_from_pack(index);
  for (const char* suffix : {".idx", ".rev", ".bitmap"}) keep(stem.string() + suffix);
  if (git_succeeds({"git", "index-pack", pack})) {
    sync_path(pack.parent_path());
    report_.repairs.push_back("made the index of " + name + " again");
    return;
  }
  if (auto bytes = read_file_if_exists(pack)) {
    // In a batch, git would drop what it has unpacked when it meets the damage.
    git_succeeds({"git", "-c", "core.fsyncMethod=fsync", "unpack-objects", "-r", "-q"}, *std::move(bytes));
  }
  keep(pack);
  objects_were_damaged_ = true;
  report_.repairs.push_back("moved the damaged " + name + " aside, after copying what could be read of it");
}

void StoreRepair::sift_objects() {
  const std::vector<fs::path> loose = objects_.damaged_loose_files();
  for (const fs::path& file : loose) keep(file);
  if (!loose.empty()) {
    objects_were_damaged_ = true;
    report_.repairs.push_back(fmt::format("moved damaged objects aside: {}", loose.size()));
  }
  std::set<fs::path> packs;
  for (const auto& entry : fs::directory_iterator(git_dir_ / "objects/pack")) {
    const fs::path& file = entry.path();
    if (file.filename().native().starts_with("pack-") &&
        (file.extension() == ".pack" || file.extension() == ".idx"))
      packs.insert(fs::path(file).replace_extension());
  }
  for (const fs::path& stem : packs) sift_pack(stem);
  objects_.write_empty_tree();
  sift_fetched_refs();
}

/// git would take the history of such a ref for granted, and never fetch it.
void StoreRepair::sift_fetched_refs() {
  std::vector<fs::path> broken = unreadable_fetched_refs(git_dir_);
  for (const auto& [ref, commit] : store_.fetched()) {
    if (!survey().is_whole(commit)) broken.push_back(git_dir_ / kFetchedPrefix / ref);
  }
  if (broken.empty()) return;
  for (const fs::path& file : broken) keep(file);
  std::string deletions;
  for (const auto& [ref, commit] : store_.fetched()) {
    if (!survey().is_whole(commit)) deletions += fmt::format("delete {}{}\n", kFetchedPrefix, ref);
  }
  if (!deletions.empty()) {
    keep_copy(git_dir_ / "packed-refs");
    git_succeeds({"git", "update-ref", "--stdin"}, std::move(deletions));
  }
  report_.repairs.push_back(fmt::format("moved broken copies of the remote's refs aside: {}", broken.size()));
}

bool StoreRepair::is_log_broken(Evidence& evidence) {
  evidence.head.reset();
  try {
    evidence.head = store_.head();
  } catch (const Error& error) {
    if (error.exit() == Exit::environment) throw;
    return true;
  }
  return !survey().bears_out(evidence);
}

bool StoreRepair::lacks_commits(const Evidence& evidence) {
  return objects_were_damaged_ || !std::ranges::all_of(survey().log_by(evidence), [&](const CommitId& id) {
           return survey().has_commit(id);
         });
}

void StoreRepair::take_objects(const fs::path& other_store) {
  const fs::path from = other_store / "objects";
  std::vector<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(from)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  // An index must not come before its pack.
  std::ranges::partition(files, [](const fs::path& file) { return file.extension() != ".idx"; });
  for (const fs::path& file : files) {
    const fs::path place = git_dir_ / "objects" / file.lexically_relative(from);
    if (!fs::exists(place)) move_durably(file, place);
  }
}

void StoreRepair::restore_log(const Evidence& evidence, const LineSource& view_lines) {
  const CommitSet log = survey().log_by(evidence);
  Salvage salvage(store_, survey().whole_tips(log));
  std::unordered_set<EventId> saved;
  const auto save = [&](std::string_view line) {
    if (saved.insert(id_in_line(line)).second) salvage.add(line);
  };
  for (const bool whole : {true, false}) {
    for (const CommitId& id : log) {
      if (!survey().has_commit(id) || survey().is_whole(id) != whole) continue;
      const std::string message = store_.message(id);
      for (const std::string_view line : message_lines(message))
        whole ? void(saved.insert(id_in_line(line))) : save(line);
    }
  }
  const std::size_t from_commits = salvage.count();
  view_lines([&](std::string_view line) {
    if (!saved.contains(id_in_line(line)) && std::holds_alternative<Event>(decode(line))) save(line);
  });

  if (const auto head = salvage.finish(); !head) {
    keep(git_dir_ / kHeadRef);
    keep(git_dir_ / "packed-refs");
    mark_started(git_dir_, false);
    report_.repairs.emplace_back("began an empty log, as no commit is left");
  } else if (head != evidence.head) {
    keep_copy(git_dir_ / kHeadRef);
    store_.set_head(*head);
    report_.repairs.push_back("set the head of the log to " + head->hex());
  }
  if (salvage.count() > 0) {
    report_.repairs.push_back(
        fmt::format("copied events into new commits: {} from commits above a missing one, {} from the view",
                    from_commits, salvage.count() - from_commits));
  }
  report_losses(evidence, log, saved);
}

void StoreRepair::report_losses(const Evidence& evidence, const CommitSet& log,
                                const std::unordered_set<EventId>& saved) {
  const auto unsaved =
      std::ranges::count_if(evidence.events, [&](const EventId& id) { return !saved.contains(id); });
  if (unsaved > 0) {
    report_.lost.push_back(fmt::format("events that the view has only redacted or garbled: {}", unsaved));
  }
  if (evidence.has_all_events && evidence.reflected && evidence.head == evidence.reflected) return;

  std::vector<std::string> holes;
  for (const CommitId& id : log) {
    if (!survey().has_commit(id) && !(evidence.has_all_events && id == evidence.reflected))
      holes.push_back(id.hex());
  }
  std::ranges::sort(holes);
  const std::string_view but = evidence.events.empty() ? "" : ", but for those that the view held";
  if (!holes.empty()) {
    const std::span named = std::span(holes).first(std::min(holes.size(), kHolesNamed));
    report_.lost.push_back(fmt::format("the events of the missing commit {}{}{}", fmt::join(named, ", "),
                                       named.size() < holes.size() ? " and of others" : "", but));
  } else if (objects_were_damaged_ && !evidence.head && !evidence.has_all_events) {
    report_.lost.emplace_back(
        "perhaps the newest events that were not synced: nothing says what the damaged objects held");
  }
}

}  // namespace grite
