#include "grite/remote/knowledge.h"

#include <fmt/format.h>

#include <charconv>

#include "grite/base/text.h"
#include "grite/log/place.h"

namespace grite {
namespace {

constexpr std::string_view kTipsNote = "tips";
constexpr std::string_view kPendingNote = "pending";
constexpr std::string_view kNudgesNote = "nudges";
constexpr std::string_view kJoinedNote = "joined";
constexpr std::string_view kLastLine = "end\n";
constexpr char kPlaceMark = '@';

constexpr std::array<std::pair<std::string_view, std::optional<Timestamp> RemoteTips::*>, 3> kNotedTimes = {
    {{"fetched", &RemoteTips::fetched_at},
     {"rival", &RemoteTips::rival_seen_at},
     {"stale", &RemoteTips::stale_at}}};

std::optional<Timestamp> noted_time(std::string_view text) {
  std::int64_t ms = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), ms).ec != std::errc()) return std::nullopt;
  return from_unix_ms(ms);
}

}  // namespace

RemoteTips RemoteTips::load(Store& store) {
  RemoteTips known;
  const std::string note = store.note(kTipsNote);
  if (!note.ends_with(kLastLine)) return known;
  for (const std::string_view line : split(note, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    for (const auto& [name, member] : kNotedTimes) {
      if (words.size() == 2 && words[0] == name) known.*member = noted_time(words[1]);
    }
    const auto commit = words.size() == 3 ? CommitId::parse(words[2]) : std::nullopt;
    if (commit) (words[0] == "tip" ? known.tips : known.owed).emplace(words[1], *commit);
  }
  return known;
}

void RemoteTips::save(Store& store) const {
  std::string note;
  for (const auto& [ref, commit] : tips) note += fmt::format("tip {} {}\n", ref, commit.hex());
  for (const auto& [ref, commit] : owed) note += fmt::format("owed {} {}\n", ref, commit.hex());
  for (const auto& [name, member] : kNotedTimes) {
    if (const auto& time = this->*member) note += fmt::format("{} {}\n", name, unix_ms(*time));
  }
  store.set_note(kTipsNote, note.append(kLastLine), owed.empty() ? Durability::cached : Durability::synced);
}

std::optional<CommitId> RemoteTips::tip(const std::string& ref) const {
  const auto found = tips.find(ref);
  return found != tips.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<CommitId> RemoteTips::commits() const {
  std::vector<CommitId> all;
  for (const auto& [ref, commit] : tips) all.push_back(commit);
  return all;
}

std::vector<Pending> load_pending(Store& store) {
  std::vector<Pending> pending;
  const std::string note = store.note(kPendingNote);
  for (const std::string_view line : split(note, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    const auto commit = words.size() >= 3 ? CommitId::parse(words[2]) : std::nullopt;
    if (!commit) continue;
    Pending& one = pending.emplace_back(Pending{{std::string(words[0]), CommitId::parse(words[1]), *commit}});
    for (const std::string_view word : std::span(words).subspan(3)) {
      if (word.starts_with(kPlaceMark)) {
        one.inherited = word.substr(1) != store.note(kPlaceNote);
      } else {
        one.subjects.push_back(TaskId::parse(word).value_or(TaskId{}));
      }
    }
  }
  return pending;
}

void save_pending(Store& store, const std::vector<Pending>& pending) {
  std::string note;
  for (const auto& [update, subjects, inherited] : pending) {
    note += fmt::format("{} {} {}", update.ref, update.expected ? update.expected->hex() : "-",
                        update.commit.hex());
    for (const TaskId& subject : subjects) note += ' ' + subject.hex();
    note += fmt::format(" {}{}\n", kPlaceMark, inherited ? "elsewhere" : store.note(kPlaceNote));
  }
  store.set_note(kPendingNote, note, Durability::synced);
}

std::vector<Nudge> load_nudges(Store& store) {
  std::vector<Nudge> nudges;
  const std::string note = store.note(kNudgesNote);
  for (const std::string_view line : split(note, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    if (const auto cause = words.size() == 2 ? EventId::parse(words[1]) : std::nullopt)
      nudges.push_back({std::string(words[0]), *cause});
  }
  return nudges;
}

void save_nudges(Store& store, const std::vector<Nudge>& nudges) {
  std::string note;
  for (const auto& [gate, cause] : nudges) note += fmt::format("{} {}\n", gate, cause.hex());
  store.set_note(kNudgesNote, note, Durability::synced);
}

bool has_joined(Store& store) {
  return !store.note(kJoinedNote).empty();
}

void join(Store& store) {
  store.set_note(kJoinedNote, "yes\n", Durability::synced);
}

}  // namespace grite
