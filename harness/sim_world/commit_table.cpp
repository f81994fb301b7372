#include "harness/sim_world/commit_table.h"

#include <algorithm>
#include <utility>

#include "grite/event/hash.h"

namespace grite::harness {

/// Takes commits from the highest index down, so that each one's mark is final when it is taken. A commit is
/// wanted if it was wanted each time that it was added.
class CommitTable::Search {
 public:
  explicit Search(CommitTable& table) : marks_(table.marks_) {}
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  ~Search() {
    for (const Index left : heap_) marks_[left] = kUnseen;
  }

  bool has_wanted() const { return wanted_ > 0; }

  void add(std::span<const Index> commits, bool wanted) {
    for (const Index commit : commits) {
      std::uint8_t& mark = marks_[commit];
      if (mark == kUnseen) {
        heap_.push_back(commit);
        std::ranges::push_heap(heap_);
        mark = wanted ? kWanted : kUnwanted;
        if (wanted) ++wanted_;
      } else if (mark == kWanted && !wanted) {
        mark = kUnwanted;
        --wanted_;
      }
    }
  }

  std::pair<Index, bool> take() {
    std::ranges::pop_heap(heap_);
    const Index commit = heap_.back();
    heap_.pop_back();
    const bool wanted = std::exchange(marks_[commit], kUnseen) == kWanted;
    if (wanted) --wanted_;
    return {commit, wanted};
  }

 private:
  static constexpr std::uint8_t kUnseen = 0;
  static constexpr std::uint8_t kWanted = 1;
  static constexpr std::uint8_t kUnwanted = 2;

  std::vector<std::uint8_t>& marks_;
  std::vector<Index> heap_;
  std::size_t wanted_ = 0;
};

CommitTable::Index CommitTable::intern(std::vector<Index> parents, std::string_view message) {
  std::string text;
  for (const Index parent : parents) text += commits_[parent].id.hex();
  const auto id = hash_of<CommitId>(text.append("\n").append(message));
  const auto [place, is_new] = by_id_.emplace(id, static_cast<Index>(commits_.size()));
  if (is_new) {
    commits_.push_back({id, std::move(parents), std::string(message)});
    marks_.push_back(0);
  }
  return place->second;
}

std::optional<CommitTable::Index> CommitTable::find(const CommitId& id) const {
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? std::optional(found->second) : std::nullopt;
}

bool CommitTable::reaches(Index from, Index to) {
  // A gate's new tip reaches its old one along first parents.
  Index along = from;
  while (along > to && !commits_[along].parents.empty()) along = commits_[along].parents.front();
  return along == to || (from > to && since({&to, 1}, {&from, 1}).empty());
}

std::vector<CommitTable::Index> CommitTable::independent(std::span<const Index> commits) {
  std::vector<Index> tips;
  Search search(*this);
  search.add(commits, true);
  while (search.has_wanted()) {
    const auto [commit, wanted] = search.take();
    if (wanted) tips.push_back(commit);
    search.add(commits_[commit].parents, false);
  }
  std::vector<Index> in_order;
  for (const Index commit : commits) {
    if (std::erase(tips, commit) != 0) in_order.push_back(commit);
  }
  return in_order;
}

std::vector<CommitTable::Index> CommitTable::since(std::span<const Index> tips,
                                                   std::span<const Index> known) {
  std::vector<Index> found;
  Search search(*this);
  search.add(tips, true);
  search.add(known, false);
  while (search.has_wanted()) {
    const auto [commit, wanted] = search.take();
    if (wanted) found.push_back(commit);
    search.add(commits_[commit].parents, wanted);
  }
  std::ranges::reverse(found);
  return found;
}

}  // namespace grite::harness
