#include "miner/board/sieve.h"

#include <algorithm>

#include "grite/base/text.h"
#include "grite/commands/display.h"

namespace grite::board {
namespace {

void append_folded(std::string& to, std::string_view text) {
  for (const char c : text) to += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

}  // namespace

Sieve::Sieve(std::string_view words, std::string label) : label_(std::move(label)) {
  for (const std::string_view word : split(words, ' ')) append_folded(words_.emplace_back(), word);
}

bool Sieve::passes(const Entry& entry, std::string_view more) const {
  const Task& task = entry.task;
  const auto is_wanted = [&](const std::string& label) { return printable(label) == label_; };
  if (!label_.empty() && std::ranges::none_of(task.labels, is_wanted)) return false;
  if (words_.empty()) return true;

  std::string text;
  const auto add = [&](std::string_view part) { append_folded(text += ' ', part); };
  add(more);
  add(entry.is_task ? task.title : entry.subject);
  add(task.body);
  for (const auto* list : {&task.aliases, &task.labels, &task.paths, &task.assignees})
    std::ranges::for_each(*list, add);
  if (const Turn* turn = entry.standing.current()) add(turn->actor.name);
  return std::ranges::all_of(words_, [&](const std::string& word) {
    return entry.subject.starts_with(word) || text.find(word) != std::string::npos;
  });
}

}  // namespace grite::board
