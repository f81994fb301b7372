#include "miner/trace/builder.h"

#include <numeric>
#include <utility>

#include "miner/trace/intake.h"
#include "miner/trace/narration.h"

namespace grite::miner {
namespace {

/// For each item, its place once they are sorted by `key`.
template <class Item, class Key>
std::vector<std::uint32_t> ranks_of(const std::vector<Item>& items, Key key) {
  std::vector<std::pair<decltype(key(items[0])), std::uint32_t>> order;
  order.reserve(items.size());
  for (std::uint32_t i = 0; i < items.size(); ++i) order.emplace_back(key(items[i]), i);
  std::ranges::sort(order);
  std::vector<std::uint32_t> ranks(items.size());
  for (std::uint32_t rank = 0; rank < order.size(); ++rank) ranks[order[rank].second] = rank;
  return ranks;
}

/// Sorts as the key does, and mostly without reading it again.
std::pair<std::uint64_t, std::string_view> sort_key_of(const Subject& key) {
  std::uint64_t head = 0;
  for (std::size_t i = 0; i < sizeof head; ++i)
    head = head << 8 | (i < key.size() ? static_cast<unsigned char>(key[i]) : 0U);
  return {head, key};
}

TracedSubject::Type type_of(const Subject& key) {
  if (key.starts_with(kPathPrefix)) return TracedSubject::Type::path;
  if (key.starts_with("lockfile:")) return TracedSubject::Type::lockfile;
  return TaskId::parse(key) ? TracedSubject::Type::task : TracedSubject::Type::other;
}

/// Moves the actors and subjects into the trace in its order, and renumbers the records to match.
void sort_names(Intake& intake, Trace& trace) {
  const auto actor_ranks = ranks_of(intake.actors, [](const Actor& actor) { return actor.id; });
  const auto subject_ranks = ranks_of(intake.subjects, sort_key_of);
  const ActorId importer = Signer::for_import("import").actor().id;
  trace.actors.resize(actor_ranks.size());
  for (std::size_t i = 0; i < actor_ranks.size(); ++i) {
    if (intake.actors[i].id == importer) intake.actors[i].name = "import";
    trace.actors[actor_ranks[i]] = std::move(intake.actors[i]);
  }
  trace.subjects.resize(subject_ranks.size());
  for (std::size_t i = 0; i < subject_ranks.size(); ++i) {
    TracedSubject& subject = trace.subjects[subject_ranks[i]];
    subject.type = type_of(intake.subjects[i]);
    subject.key = std::move(intake.subjects[i]);
  }
  for (Record& record : intake.records) {
    if (record.step.subject == kNone) continue;
    record.step.subject = subject_ranks[record.step.subject];
    record.step.actor = actor_ranks[record.step.actor];
    auto* hindered = std::get_if<Hindered>(&record.detail);
    if (hindered != nullptr && hindered->holder != kNone) hindered->holder = actor_ranks[hindered->holder];
  }
}

/// The slots of the events that were seen, by subject. Gives each subject its range.
std::vector<Slot> group_by_subject(const Intake& intake, Trace& trace) {
  std::vector<StepIndex> next(trace.subjects.size() + 1);
  for (const Record& record : intake.records) {
    if (record.step.subject != kNone) ++next[record.step.subject + 1];
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (std::size_t i = 0; i < trace.subjects.size(); ++i) {
    trace.subjects[i].first = next[i];
    trace.subjects[i].end = next[i + 1];
  }
  std::vector<Slot> slots(next.back());
  for (Slot slot = 0; slot < intake.records.size(); ++slot) {
    const SubjectIndex subject = intake.records[slot].step.subject;
    if (subject != kNone) slots[next[subject]++] = slot;
  }
  return slots;
}

bool is_line(const Intake& intake, std::span<const Slot> slots) {
  return std::ranges::adjacent_find(slots, [&](Slot earlier, Slot later) {
           return std::ranges::count(intake.records[later].after.of(intake.named), earlier) == 0;
         }) == slots.end();
}

/// Puts one subject's slots in the fold's order. Returns its history, unless that is a line.
std::shared_ptr<const History> put_in_order(const Intake& intake, std::span<Slot> slots) {
  if (is_line(intake, slots)) return nullptr;
  std::vector<EventId> parents;
  for (const Slot slot : slots) {
    for (const Slot parent : intake.records[slot].after.of(intake.named))
      parents.push_back(intake.records[parent].step.id);
  }
  std::vector<History::Node> nodes;
  nodes.reserve(slots.size());
  std::span<const EventId> rest = parents;
  for (const Slot slot : slots) {
    const Record& record = intake.records[slot];
    nodes.push_back({record.step.id, record.step.ts, rest.first(record.after.count)});
    rest = rest.subspan(record.after.count);
  }
  auto history = std::make_shared<const History>(nodes);
  const std::vector<Slot> arrived(slots.begin(), slots.end());
  std::ranges::transform(history->order(), slots.begin(), [&](std::uint32_t node) { return arrived[node]; });
  return is_line(intake, slots) ? nullptr : history;
}

void add_step(Intake& intake, Slot slot, Trace& trace) {
  Record& record = intake.records[slot];
  record.counts_as = static_cast<StepIndex>(trace.steps.size());
  Step& step = trace.steps.emplace_back(record.step);
  const StepIndex confirmed = intake.step_of(record.confirms);
  if (confirmed >= record.counts_as) return;
  Step& original = trace.steps[confirmed];
  if (original.subject != step.subject || original.kind != step.kind) return;
  step.repeat = true;
  original.gated = original.gated || step.gated;
  record.counts_as = confirmed;
}

}  // namespace

TraceBuilder::TraceBuilder() : intake_(std::make_unique<Intake>()) {}
TraceBuilder::~TraceBuilder() = default;

void TraceBuilder::add(const Event& event) {
  intake_->add(event);
}

Trace TraceBuilder::finish() {
  const std::unique_ptr<Intake> intake = std::exchange(intake_, std::make_unique<Intake>());
  Trace trace;
  sort_names(*intake, trace);
  std::vector<Slot> slots = group_by_subject(*intake, trace);
  if (slots.empty()) return trace;
  trace.steps.reserve(slots.size());
  for (TracedSubject& subject : trace.subjects) {
    const std::span<Slot> own = std::span(slots).subspan(subject.first, subject.end - subject.first);
    subject.branches = put_in_order(*intake, own);
    for (const Slot slot : own) add_step(*intake, slot, trace);
  }
  const auto [first, last] = std::ranges::minmax_element(trace.steps, {}, &Step::ts);
  trace.start = first->ts;
  trace.end = last->ts;
  narrate(*intake, slots, trace);
  return trace;
}

}  // namespace grite::miner
