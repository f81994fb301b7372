#include "grite/log/survey.h"

#include <algorithm>

#include "grite/event/hash.h"
#include "grite/log/commit_text.h"
#include "grite/log/message.h"

namespace grite {

EventId id_in_line(std::string_view line) {
  return hash_of<EventId>(line.substr(line.find(' ') + 1));
}

Survey::Survey(ObjectDatabase& objects) {
  for (const CommitId& id : objects.ids()) {
    if (has_commit(id)) continue;
    const auto text = objects.read_commit(id);
    auto parsed = text ? parse_commit(*text) : std::nullopt;
    if (!parsed) {
      others_.insert(id);
      continue;
    }
    Commit& commit = commits_[id] = {.parents = std::move(parsed->parents)};
    for (const CommitId& parent : commit.parents) children_.emplace(parent, id);
    const std::vector<std::string_view> lines = message_lines(parsed->message);
    if (lines.empty()) continue;
    commit.first_event = id_in_line(lines.front());
    // Of the commits with events, only those have a nonce.
    commit.for_gate = !parsed->message.starts_with(commit_message({}));
  }
  std::vector<CommitId> holes;
  for (const auto& [parent, child] : children_) {
    if (!has_commit(parent)) holes.push_back(parent);
  }
  above_holes_ = descendants(std::move(holes));
}

CommitSet Survey::ancestors(std::vector<CommitId> from) const {
  CommitSet found;
  while (!from.empty()) {
    const CommitId id = from.back();
    from.pop_back();
    if (found.insert(id).second && has_commit(id))
      std::ranges::copy(commits_.at(id).parents, std::back_inserter(from));
  }
  return found;
}

CommitSet Survey::descendants(std::vector<CommitId> from) const {
  CommitSet found;
  while (!from.empty()) {
    const CommitId id = from.back();
    from.pop_back();
    if (!found.insert(id).second) continue;
    for (auto [child, end] = children_.equal_range(id); child != end; ++child) from.push_back(child->second);
  }
  return found;
}

std::vector<CommitId> Survey::named_by(const Evidence& evidence) const {
  std::vector<CommitId> named = evidence.reached;
  std::erase_if(named, [&](const CommitId& id) { return others_.contains(id); });
  if (evidence.head) named.push_back(*evidence.head);
  if (evidence.reflected) named.push_back(*evidence.reflected);
  return named;
}

bool Survey::bears_out(const Evidence& evidence) const {
  const CommitSet log = evidence.head ? ancestors({*evidence.head}) : CommitSet();
  return std::ranges::all_of(named_by(evidence), [&](const CommitId& id) {
    return log.contains(id) && has_commit(id) && is_whole(id);
  });
}

CommitSet Survey::log_by(const Evidence& evidence) const {
  std::vector<CommitId> members = named_by(evidence);
  // A killed writer leaves a commit that never became the head, and its claim could oust one that was
  // granted later. Every later head descends from the view's, so only there can a commit be in doubt. Without
  // the view, or across a hole, all are; and to lose an acknowledged event is the greater harm.
  const bool is_anchored = evidence.reflected && evidence.has_all_events;
  const CommitSet later = is_anchored ? descendants({*evidence.reflected}) : CommitSet();
  for (const auto& [id, commit] : commits_) {
    const bool in_doubt =
        !is_anchored || later.contains(id) || (!is_whole(id) && evidence.head != evidence.reflected);
    // A commit for a gate gets a child only once it is in the log, and is then found as an ancestor.
    if ((commit.first_event && evidence.events.contains(*commit.first_event)) ||
        (in_doubt && !commit.for_gate)) {
      members.push_back(id);
    } else if (in_doubt) {
      std::ranges::copy(commit.parents, std::back_inserter(members));
    }
  }
  return ancestors(std::move(members));
}

std::vector<CommitId> Survey::whole_tips(const CommitSet& log) const {
  const auto counts = [&](const CommitId& id) { return log.contains(id) && has_commit(id) && is_whole(id); };
  std::vector<CommitId> tips;
  for (const CommitId& id : log) {
    const auto [first, end] = children_.equal_range(id);
    if (counts(id) && std::none_of(first, end, [&](const auto& edge) { return counts(edge.second); }))
      tips.push_back(id);
  }
  std::ranges::sort(tips);
  return tips;
}

}  // namespace grite
