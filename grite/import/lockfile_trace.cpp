#include "grite/import/lockfile_trace.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <utility>

#include "grite/base/text.h"
#include "grite/import/spelling.h"

namespace grite {
namespace {

/// A list, since agents do claim with names such as `.unlock_parser` and `readme_links.txt`.
bool is_placeholder(std::string_view path) {
  return is_listed(ascii_lower(path.substr(path.rfind('/') + 1)),
                   ".keep .gitkeep .keepme .empty .placeholder .gitignore .gitattributes .ds_store "
                   "readme readme.md readme.markdown readme.txt readme.rst readme.adoc");
}

/// A commit and its ancestors, as one bit for each place in the history.
class Lineage {
 public:
  bool has(std::size_t place) const {
    return place / kBits < words_.size() && (words_[place / kBits] >> place % kBits & 1U) != 0;
  }
  void add(std::size_t place) {
    words_.resize(std::max(words_.size(), place / kBits + 1));
    words_[place / kBits] |= std::uint64_t{1} << place % kBits;
  }
  void merge(Lineage other) {
    if (words_.size() < other.words_.size()) words_.swap(other.words_);
    for (std::size_t i = 0; i < other.words_.size(); ++i) words_[i] |= other.words_[i];
  }

 private:
  static constexpr std::size_t kBits = 64;
  std::vector<std::uint64_t> words_;
};

/// One file's steps on all branches.
class FileTrace {
 public:
  void record(const FolderCommit& commit, std::size_t place, const Lineage& lineage, bool present) {
    Inherited inherited = inherit(lineage);
    const auto add = [&](std::optional<std::size_t> ends) {
      steps_.push_back({&commit, ends, std::exchange(inherited.heads, {steps_.size()})});
      marks_.push_back({place, !ends && inherited.everything});
    };
    if (present) {
      if (inherited.open.empty()) add(std::nullopt);
      return;
    }
    // The order in which git lists two branches may change as the history grows.
    std::ranges::sort(inherited.open, {}, [&](std::size_t claim) { return steps_[claim].commit->id; });
    for (const std::size_t claim : inherited.open) add(claim);
  }

  std::vector<LockStep> take_steps() { return std::move(steps_); }

 private:
  struct Mark {
    std::size_t place = 0;
    /// A claim that follows all earlier steps. Whoever has it need look no further back.
    bool fresh_start = false;
  };
  struct Inherited {
    std::vector<std::size_t> heads;
    std::vector<std::size_t> open;
    bool everything = true;
  };

  Inherited inherit(const Lineage& lineage) const {
    Inherited inherited;
    std::set<std::size_t> followed;
    std::set<std::size_t> ended;
    for (std::size_t i = steps_.size(); i-- > 0;) {
      if (!lineage.has(marks_[i].place)) {
        inherited.everything = false;
        continue;
      }
      const LockStep& step = steps_[i];
      if (!followed.contains(i)) inherited.heads.push_back(i);
      followed.insert(step.after.begin(), step.after.end());
      if (step.ends) ended.insert(*step.ends);
      if (!step.ends && !ended.contains(i)) inherited.open.push_back(i);
      if (marks_[i].fresh_start) break;
    }
    return inherited;
  }

  std::vector<LockStep> steps_;
  std::vector<Mark> marks_;
};

}  // namespace

std::vector<Lockfile> trace_lockfiles(const FolderHistory& history) {
  const std::vector<FolderCommit>& commits = history.commits;
  std::vector<std::size_t> children_left(commits.size());
  for (const FolderCommit& commit : commits) {
    for (const std::size_t parent : commit.parents) ++children_left[parent];
  }

  std::vector<Lineage> lineages(commits.size());
  std::map<std::string_view, FileTrace> traces;
  for (std::size_t place = 0; place < commits.size(); ++place) {
    Lineage& lineage = lineages[place];
    // The last child takes its parent's lineage over, so only the tips of branches hold one.
    for (const std::size_t parent : commits[place].parents)
      lineage.merge(--children_left[parent] == 0 ? std::move(lineages[parent]) : lineages[parent]);
    lineage.add(place);
    for (const auto& [path, present] : commits[place].files) {
      if (!is_placeholder(path)) traces[path].record(commits[place], place, lineage, present);
    }
  }

  std::vector<Lockfile> files;
  files.reserve(traces.size());
  for (auto& [path, trace] : traces) files.push_back({std::string(path), trace.take_steps()});
  return files;
}

}  // namespace grite
