#include "miner/trace/trace.h"

#include <fmt/format.h>

#include <array>

#include "grite/event/names.h"

namespace grite::miner {

bool Trace::follows(StepIndex later, StepIndex earlier) const {
  if (later < earlier || steps[later].subject != steps[earlier].subject) return false;
  const History* branches = subjects[steps[later].subject].branches.get();
  return branches == nullptr || branches->reaches(steps[later].id, steps[earlier].id);
}

HoldIndex Trace::hold_of(StepIndex claim) const {
  const auto found = std::ranges::lower_bound(holds, claim, {}, &Hold::claim);
  return found != holds.end() && found->claim == claim ? static_cast<HoldIndex>(found - holds.begin())
                                                       : kNone;
}

StepIndex Trace::period_of(StepIndex step) const {
  auto low = std::ranges::lower_bound(reopenings, subjects[steps[step].subject].first, {}, &Reopening::step);
  auto high = std::ranges::lower_bound(reopenings, step, {}, &Reopening::step);
  if (low == high) return kNone;
  if (follows(step, (high - 1)->step)) return (high - 1)->step;
  // Reopens form a line but for rare ties, so those that a step follows come first.
  StepIndex period = kNone;
  while (low < high) {
    const auto middle = low + (high - low) / 2;
    if (follows(step, middle->step)) {
      period = middle->step;
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return period;
}

std::string Trace::label(SubjectIndex subject) const {
  const TracedSubject& traced = subjects[subject];
  if (traced.type != TracedSubject::Type::task) return traced.key;
  const std::string_view brief = std::string_view(traced.key).substr(0, 8);
  return traced.title.empty() ? std::string(brief) : fmt::format("{} \"{}\"", brief, traced.title);
}

std::string_view name_of(Kind kind) {
  static_assert(static_cast<std::size_t>(Kind::unknown) == kKindNames.size());
  return kind == Kind::unknown ? "unknown" : kKindNames.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Ending ending) {
  static constexpr std::array kNames = {"open",   "released", "submitted",  "closed", "superseded", "lost",
                                        "untold", "expired",  "taken_over", "forced", "exited"};
  return kNames.at(static_cast<std::size_t>(ending));
}

std::string_view name_of(Field field) {
  static constexpr std::array kNames = {"title", "body",      "priority", "parent",
                                        "check", "check_arg", "deferred", "links"};
  return kNames.at(static_cast<std::size_t>(field));
}

}  // namespace grite::miner
