#include "grite/import/folder_history.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/import/source_git.h"
#include "grite/os/file.h"

namespace grite {
namespace {

namespace fs = std::filesystem;

Repository repository_at(const fs::path& path, const Environment& env) {
  std::error_code ignored;
  const auto found = fs::is_directory(path, ignored) ? find_repository(path, env) : std::nullopt;
  if (!found) {
    throw Error(Exit::bad_input, fmt::format("{} is not a git repository", to_utf8(path.string())),
                "name the folder of a clone; a URL must be cloned first");
  }
  if (!fs::equivalent(path, found->root(), ignored) && !fs::equivalent(path, found->git_dir, ignored)) {
    throw Error(Exit::bad_input,
                fmt::format("{} is not the root of a git repository", to_utf8(path.string())),
                fmt::format("it lies within {}; name that, and give --dir from there",
                            to_utf8(found->root().string())));
  }
  return *found;
}

std::string folder_from_root(const Repository& repository, const std::string& folder) {
  fs::path path = folder;
  if (path.is_absolute()) path = fs::weakly_canonical(path).lexically_relative(repository.root());
  std::string plain = path.lexically_normal().string();
  if (plain.ends_with('/')) plain.pop_back();
  if (plain.empty() || plain == ".." || plain.starts_with("../")) {
    throw Error(Exit::bad_input, fmt::format("{} is outside the repository", to_utf8(folder)),
                "give --dir from the repository's root, such as `--dir current_tasks`");
  }
  return plain;
}

std::string git_output(ProcessSpec spec, const Repository& repository) {
  return source_git_output(std::move(spec), repository, "import its subfolders one at a time");
}

/// A date that is damaged, or past what an event can hold, reads as the start of 1970.
Timestamp author_time(std::string_view text) {
  constexpr std::chrono::sys_days kTooLate = std::chrono::year{10'000} / 1 / 1;
  std::int64_t seconds = 0;
  std::from_chars(text.data(), text.data() + text.size(), seconds);
  const std::chrono::sys_seconds time{std::chrono::seconds{seconds}};
  return seconds > 0 && time < kTooLate ? Timestamp(time) : Timestamp();
}

class HistoryParser {
 public:
  explicit HistoryParser(FolderHistory& history) : history_(history) {}

  /// For each commit, `commit ID PARENT...` and a line about its author. `text` must outlive the parser.
  void read_commits(std::string_view text) {
    while (!text.empty()) {
      std::string_view ids = take_until(text, '\n');
      take_until(ids, ' ');
      const std::string_view id = take_until(ids, ' ');
      FolderCommit commit{.id = std::string(id)};
      for (const std::string_view parent : split(ids, ' ')) commit.parents.push_back(places_.at(parent));
      commit.authored = author_time(take_until(text, '\0'));
      commit.author_name = take_until(text, '\0');
      commit.author_email = take_until(text, '\n');
      places_[id] = history_.commits.size();
      history_.commits.push_back(std::move(commit));
    }
  }

  /// A commit's id, then for each file `:MODES IDS STATUS` and its path. Returns whether the folder had a
  /// file.
  bool read_changes(std::string_view text) {
    const std::string prefix = history_.folder == "." ? "" : history_.folder + '/';
    bool any = false;
    for (std::size_t place = 0; !text.empty();) {
      const std::string_view field = take_until(text, '\0');
      if (!field.starts_with(':')) {
        place = places_.at(field);
      } else if (const std::string_view path = take_until(text, '\0'); path.starts_with(prefix)) {
        history_.commits[place].files.emplace(path, !field.ends_with('D'));
        any = true;
      }
    }
    return any;
  }

  /// git's `shallow` file: one id a line.
  void read_cuts(std::string_view text) {
    for (const std::string_view id : split(text, '\n')) {
      history_.shallow = true;
      if (const auto found = places_.find(id); found != places_.end())
        history_.commits[found->second].cut_off = true;
    }
  }

 private:
  FolderHistory& history_;
  std::unordered_map<std::string_view, std::size_t> places_;
};

}  // namespace

FolderHistory read_folder_history(const fs::path& repository, const std::string& folder,
                                  const Environment& env) {
  const Environment neutral = neutral_environment(env);
  const Repository source = repository_at(repository, neutral);
  FolderHistory history{.folder = folder_from_root(source, folder)};
  const auto head = head_commit(source, neutral);
  if (!head) {
    throw Error(Exit::bad_input, fmt::format("HEAD has no commit in {}", to_utf8(source.root().string())),
                "check out the branch on which the claims were made");
  }

  // Unlike `git log`, these two heed no log.* or diff.* setting. Without --full-history, git would leave out
  // a branch whose claims were all released before it was merged.
  const std::string commits =
      git_output(git_spec(source, neutral,
                          {"rev-list", "--topo-order", "--reverse", "--full-history", "--parents",
                           "--encoding=UTF-8", "--format=%at%x00%an%x00%ae", *head, "--", history.folder}),
                 source);
  HistoryParser parser(history);
  parser.read_commits(commits);
  parser.read_cuts(read_file_if_exists(source.common_dir / "shallow").value_or(""));

  ProcessSpec changes = git_spec(
      source, neutral,
      {"diff-tree", "--stdin", "-r", "-m", "-z", "--raw", "--root", "--no-renames", "--", history.folder});
  for (const FolderCommit& commit : history.commits) changes.input.append(commit.id).append("\n");
  if (!parser.read_changes(git_output(std::move(changes), source))) {
    throw Error(Exit::bad_input,
                fmt::format("no commit that HEAD reaches in {} has a folder {}",
                            to_utf8(source.root().string()), to_utf8(history.folder)),
                history.shallow ? "the clone is shallow; `git fetch --unshallow` brings the rest"
                                : "give --dir from the repository's root, and check which branch is out");
  }
  return history;
}

}  // namespace grite
