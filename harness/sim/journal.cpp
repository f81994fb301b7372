#include "harness/sim/journal.h"

namespace grite::harness::sim {

std::string_view name_of(Invariant invariant) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"one-winner", "nothing-lost", "same-state", "refusals-logged",
                                       "forward-only", "convergence", "no-internal-error"});
  return kNames.at(static_cast<std::size_t>(invariant));
}

void Journal::fail(Invariant invariant, std::string detail) {
  if (failed()) return;
  say("BROKEN {}: {}", name_of(invariant), detail);
  result_.violation = {invariant, std::move(detail)};
}

void Journal::add_line(std::string_view text) {
  if (failed()) return;
  const std::int64_t ms = (scheduler_.now() - Scheduler::kStart).count();
  result_.trace.push_back(fmt::format("{:4}.{:03} {}", ms / 1000, ms % 1000, text));
}

std::string brief(const Subject& subject) {
  return subject.starts_with(kPathPrefix) ? subject : subject.substr(0, 8);
}

std::string describe(const Event& event) {
  std::string text = fmt::format("{}{} {} of {} by {}", event.via == Via::gate ? "gated " : "", event.kind(),
                                 event.id.brief(), brief(event.subject), event.actor.name);
  if (event.confirms) text += ", confirming " + event.confirms->brief();
  if (const auto* claim = event.as<Claim>()) text += ", for " + format_duration(claim->expires - event.ts);
  if (const auto* release = event.as<Release>())
    text += fmt::format(", {} {}", name_of(release->cause), release->claim.brief());
  if (const auto* collision = event.as<Collision>()) {
    text += fmt::format(", {}", name_of(collision->reason));
    if (collision->withdraws) text += ", withdrawing " + collision->withdraws->brief();
  }
  return text;
}

}  // namespace grite::harness::sim
