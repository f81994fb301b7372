#include "grite/log/ref_files.h"

#include <fcntl.h>

#include "grite/base/text.h"
#include "grite/log/damage.h"
#include "grite/log/git_store.h"
#include "grite/os/file.h"

namespace grite {
namespace {

std::filesystem::path started_mark(const std::filesystem::path& store) {
  return store / "started";
}

/// The packed refs that start with `prefix`, by the rest of their names.
Tips read_packed_refs(const std::filesystem::path& store, std::string_view prefix) {
  const std::filesystem::path file = store / "packed-refs";
  const std::string text = read_file_if_exists(file).value_or("");
  Tips tips;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with('#') || line.starts_with('^')) continue;
    const auto fields = split(line, ' ');
    const auto commit = fields.size() == 2 ? CommitId::parse(fields[0]) : std::nullopt;
    if (!commit) throw DamagedStore(file.string() + " has a line that is no ref");
    if (fields[1].starts_with(prefix)) tips.emplace(fields[1].substr(prefix.size()), *commit);
  }
  return tips;
}

/// Every file below `dir`. What a fetch removes meanwhile is passed over.
void list_ref_files(const std::filesystem::path& dir, std::vector<std::filesystem::path>& files) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(dir, error)) {
    std::error_code ignored;
    if (entry.is_directory(ignored)) {
      list_ref_files(entry.path(), files);
    } else {
      files.push_back(entry.path());
    }
  }
  if (error && error != std::errc::no_such_file_or_directory) throw file_error("list", dir, error.value());
}

/// Nothing for a lock file, or for one that is broken or gone.
std::optional<CommitId> read_loose_ref(const std::filesystem::path& file) {
  if (file.native().ends_with(".lock")) return std::nullopt;
  return CommitId::parse(trim(read_file_if_exists(file).value_or("")));
}

}  // namespace

std::optional<CommitId> read_head_ref(const std::filesystem::path& store) {
  const std::filesystem::path file = store / kHeadRef;
  auto text = read_file_if_exists(file);
  const bool started = text || stamp_file(started_mark(store)) != FileStamp{};
  // The first write may have come between the two looks.
  if (started && !text) text = read_file_if_exists(file);
  if (text) {
    if (const auto commit = CommitId::parse(trim(*text))) return commit;
    throw DamagedStore(file.string() + (text->empty() ? " is empty" : " holds no commit id"));
  }
  const Tips packed = read_packed_refs(store, kHeadRef);
  const auto found = packed.find("");
  if (found != packed.end()) return found->second;
  if (started) throw DamagedStore(file.string() + " is missing");
  return std::nullopt;
}

void write_head_ref(const std::filesystem::path& store, const CommitId& commit) {
  const std::filesystem::path file = store / kHeadRef;
  make_directories(file.parent_path());
  replace_file(file, commit.hex() + "\n", {.sync = true, .aside = file.string() + ".lock"});
  // The write has succeeded by now, so a full disk only puts the mark off.
  if (stamp_file(started_mark(store)) == FileStamp{}) mark_started(store, true);
}

void mark_started(const std::filesystem::path& store, bool started) {
  const std::filesystem::path mark = started_mark(store);
  if (started) {
    const Fd made(::open(mark.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  } else {
    ::unlink(mark.c_str());
  }
}

bool has_sound_packed_refs(const std::filesystem::path& store) {
  const std::string text = read_file_if_exists(store / "packed-refs").value_or("");
  try {
    read_packed_refs(store, kHeadRef);
  } catch (const Error&) {
    return false;
  }
  return text.empty() || text.ends_with('\n');
}

std::vector<std::filesystem::path> unreadable_fetched_refs(const std::filesystem::path& store) {
  std::vector<std::filesystem::path> files;
  list_ref_files(store / kFetchedPrefix, files);
  std::erase_if(files, [](const auto& file) { return read_loose_ref(file).has_value(); });
  return files;
}

Tips read_fetched_refs(const std::filesystem::path& store) {
  const std::filesystem::path dir = store / kFetchedPrefix;
  std::vector<std::filesystem::path> files;
  list_ref_files(dir, files);
  Tips tips;
  for (const auto& file : files) {
    if (const auto commit = read_loose_ref(file))
      tips.emplace(file.native().substr(dir.native().size()), *commit);
  }
  // Last, as in git: a ref that is being packed is then seen in one place or the other.
  tips.merge(read_packed_refs(store, kFetchedPrefix));
  return tips;
}

bool clear_fetch_debris(const std::filesystem::path& store) {
  std::vector<std::filesystem::path> files = unreadable_fetched_refs(store);
  files.push_back(store / "packed-refs.lock");
  files.push_back(store / "packed-refs.new");
  bool cleared = false;
  std::error_code ignored;
  for (const auto& file : files) cleared |= std::filesystem::remove(file, ignored);
  return cleared;
}

}  // namespace grite
