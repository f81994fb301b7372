#include "harness/sim/chronicle.h"

#include <stdexcept>

#include "grite/log/message.h"

namespace grite::harness::sim {

void Chronicle::add(const CommitId& id, std::span<const CommitId> parents, std::string_view message,
                    const Authorship& by) {
  if (commit_numbers_.contains(id)) return;
  const std::vector<std::string_view> lines = message_lines(message);
  if (std::max(commits_.size() + 1, events_.size() + lines.size()) > Marks().size())
    throw std::length_error("the clones keep writing, and get nowhere");
  CommitRecord record = {.number = commits_.size(), .by = by};
  record.commits.set(record.number);
  for (const CommitId& parent : parents) {
    record.commits |= commit(parent).commits;
    record.events |= commit(parent).events;
  }
  for (const std::string_view line : lines) {
    Event event = decode_trusted(line);
    const auto [known, added] = event_numbers_.try_emplace(event.id, events_.size());
    if (added) events_.push_back(std::move(event));
    record.own.push_back(known->second);
    record.events.set(known->second);
  }
  commit_numbers_[id] = record.number;
  commits_.push_back(std::move(record));
}

const CommitRecord& Chronicle::commit(const std::optional<CommitId>& id) const {
  static const CommitRecord kNone;
  return id ? commits_[commit_numbers_.at(*id)] : kNone;
}

std::optional<std::size_t> Chronicle::number_of(const EventId& id) const {
  const auto found = event_numbers_.find(id);
  return found != event_numbers_.end() ? std::optional(found->second) : std::nullopt;
}

const Event& Chronicle::first_of(const Marks& marks) const {
  std::size_t number = 0;
  while (!marks.test(number)) ++number;
  return events_[number];
}

}  // namespace grite::harness::sim
