#include "harness/sim_world/memory_disk.h"

#include <utility>

namespace grite::harness {

void MemoryDisk::cut_power(Chance& chance) {
  for (auto& [name, note] : notes_) {
    const std::optional<std::string> older = std::exchange(note.older, std::nullopt);
    if (!older) continue;
    const std::array<std::string, 4> fates = {note.text, *older, "",
                                              note.text.substr(0, chance.below(note.text.size() + 1))};
    note.text = fates.at(chance.below(fates.size()));
  }
}

std::string MemoryDisk::note(std::string_view name) const {
  const auto found = notes_.find(name);
  return found != notes_.end() ? found->second.text : "";
}

std::optional<CommitTable::Index> MemoryDisk::find(const CommitId& id) const {
  const auto index = table_->find(id);
  return index && *index < present_.size() && present_[*index] ? index : std::nullopt;
}

void MemoryDisk::receive(Tips tips) {
  for (const auto& [ref, commit] : tips) add_with_ancestors(table_->find(commit).value());
  fetched_ = std::move(tips);
}

void MemoryDisk::add_with_ancestors(CommitTable::Index commit) {
  present_.resize(table_->size());
  if (present_[commit]) return;
  present_[commit] = true;
  for (std::vector<CommitTable::Index> added = {commit}; !added.empty();) {
    const CommitTable::Commit& child = (*table_)[added.back()];
    added.pop_back();
    for (const CommitTable::Index parent : child.parents) {
      if (!present_[parent]) added.push_back(parent);
      present_[parent] = true;
    }
  }
}

}  // namespace grite::harness
