#include "miner/trace/intake.h"

#include <utility>

#include "grite/base/overloaded.h"

namespace grite::miner {
namespace {

std::size_t value_hash(std::string_view text) {
  return std::hash<std::string_view>()(text);
}
std::size_t value_hash(int number) {
  return number;
}
std::size_t value_hash(const std::optional<TaskId>& task) {
  return std::hash<std::optional<TaskId>>()(task);
}
std::size_t value_hash(const std::vector<Link>& links) {
  std::size_t hash = 0;
  for (const Link& link : links) hash = (hash * 31 + value_hash(link.type)) * 31 + value_hash(link.target);
  return hash;
}

}  // namespace

template <class Matches>
std::uint32_t Intake::Index::find_or_add(std::size_t hash, std::size_t next, const Matches& matches) {
  const auto probe = [this](std::uint32_t wanted, const auto& accepts) -> Bucket& {
    for (std::size_t at = wanted;; ++at) {
      Bucket& bucket = buckets[at & (buckets.size() - 1)];
      if (bucket.place == kNone || (bucket.hash == wanted && accepts(bucket.place))) return bucket;
    }
  };
  if (next * 2 > buckets.size()) {
    const std::vector<Bucket> old = std::exchange(buckets, std::vector<Bucket>(buckets.size() * 2));
    for (const Bucket& bucket : old) {
      if (bucket.place != kNone) probe(bucket.hash, [](std::uint32_t) { return false; }) = bucket;
    }
  }
  Bucket& bucket = probe(static_cast<std::uint32_t>(hash), matches);
  if (bucket.place == kNone) bucket = {static_cast<std::uint32_t>(hash), static_cast<std::uint32_t>(next)};
  return bucket.place;
}

Slot Intake::slot_of(const EventId& id) {
  const Slot slot = slots_.find_or_add(std::hash<EventId>()(id), records.size(),
                                       [&](Slot at) { return records[at].step.id == id; });
  if (slot == records.size()) records.push_back({.step = {.id = id}});
  return slot;
}

Slice Intake::slots_of(const std::vector<EventId>& ids) {
  const Slice slice = {static_cast<std::uint32_t>(named.size()), static_cast<std::uint32_t>(ids.size())};
  for (const EventId& id : ids) named.push_back(slot_of(id));
  return slice;
}

SubjectIndex Intake::place_of(const Subject& subject) {
  const SubjectIndex place = subject_places_.find_or_add(
      value_hash(subject), subjects.size(), [&](SubjectIndex at) { return subjects[at] == subject; });
  if (place == subjects.size()) subjects.push_back(subject);
  return place;
}

ActorIndex Intake::place_of(const Actor& actor) {
  const ActorIndex place =
      actor_places_.find_or_add(std::hash<ActorId>()(actor.id), actors.size(),
                                [&](ActorIndex at) { return actors[at].id == actor.id; });
  if (place == actors.size()) actors.push_back(actor);
  // Of a key's several names, one that does not depend on the order of arrival.
  if (actor.name < actors[place].name) actors[place].name = actor.name;
  return place;
}

std::uint32_t Intake::count_release(const std::string& source) {
  if (source.empty()) return kNone;
  const auto [entry, added] = source_places_.try_emplace(source, releases_by_source.size());
  if (added) releases_by_source.push_back(0);
  ++releases_by_source[entry->second];
  return entry->second;
}

Edited Intake::edit_of(const Fields& fields) {
  Edited edit = {.writes = {static_cast<std::uint32_t>(writes.size())}};
  const auto note = [&](Field field, const auto& value) {
    if (!value) return;
    writes.push_back({.field = field, .value = value_hash(*value)});
    ++edit.writes.count;
  };
  note(Field::title, fields.title);
  note(Field::body, fields.body);
  note(Field::priority, fields.priority);
  note(Field::parent, fields.parent);
  note(Field::check, fields.check);
  note(Field::check_arg, fields.check_arg);
  note(Field::deferred, fields.deferred);
  note(Field::links, fields.links);
  if (fields.check) edit.checked = !fields.check->empty();
  if (fields.title) {
    edit.title = static_cast<std::uint32_t>(titles.size());
    titles.push_back(*fields.title);
  }
  return edit;
}

Detail Intake::detail_of(const Payload& payload) {
  const auto holder = [this](const std::optional<Actor>& actor) { return actor ? place_of(*actor) : kNone; };
  return std::visit(
      Overloaded{[&](const Create& create) -> Detail { return edit_of(create.fields); },
                 [&](const Update& update) -> Detail { return edit_of(update.fields); },
                 [&](const Claim& claim) -> Detail {
                   return Granted{claim.expires, claim.waited, slot_of(claim.takes_over)};
                 },
                 [&](const Renew& renew) -> Detail {
                   return Renewed{renew.expires, slot_of(renew.claim)};
                 },
                 [&](const Release& release) -> Detail {
                   return Released{slot_of(release.claim), count_release(release.source), release.cause};
                 },
                 [&](const Submit& submit) -> Detail {
                   return Finished{slot_of(submit.claim), slot_of(submit.verification), false};
                 },
                 [&](const Close& close) -> Detail {
                   return Finished{slot_of(close.claim), slot_of(close.verification), close.forced};
                 },
                 [&](const Reopen& reopen) -> Detail { return Reopened{slots_of(reopen.ends)}; },
                 [&](const Collision& refusal) -> Detail {
                   return Hindered{refusal.waited,         holder(refusal.holder),
                                   slot_of(refusal.rival), slot_of(refusal.withdraws),
                                   refusal.action,         refusal.reason,
                                   refusal.picked};
                 },
                 [&](const Wait& wait) -> Detail {
                   return Hindered{{},    holder(wait.holder), slot_of(wait.rival),
                                   kNone, Action::claim,       Reason::held,
                                   false};
                 },
                 [](const Verification& run) -> Detail { return Checked{run.passed}; },
                 [](const auto& /*other*/) -> Detail { return {}; }},
      payload);
}

void Intake::add(const Event& event) {
  Record& record = records[slot_of(event.id)];
  if (record.step.subject != kNone) return;
  record.step = {.id = event.id,
                 .ts = event.ts,
                 .subject = place_of(event.subject),
                 .actor = place_of(event.actor),
                 .kind = static_cast<Kind>(event.payload.index()),
                 .via = event.via,
                 .gated = event.via != Via::lane};
  record.after = slots_of(event.after);
  record.confirms = slot_of(event.confirms);
  record.detail = detail_of(event.payload);
}

}  // namespace grite::miner
