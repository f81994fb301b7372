#include "grite/state/decide.h"

#include <fmt/format.h>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/state/rules.h"

namespace grite {

Decision decide(const State& state, const Request& request, const Circumstances& circumstances) {
  return std::visit([&](const auto& asked) { return rule(state, asked, circumstances); }, request);
}

bool is_claim(const Request& request) {
  return std::holds_alternative<ClaimRequest>(request) || std::holds_alternative<PathClaimRequest>(request);
}

bool needs_gate(const Request& request) {
  return is_claim(request) || std::holds_alternative<RenewRequest>(request) ||
         std::holds_alternative<SubmitRequest>(request) || std::holds_alternative<CloseRequest>(request);
}

bool changes_standing(const Request& request) {
  return needs_gate(request) || std::holds_alternative<ReleaseRequest>(request) ||
         std::holds_alternative<SweepRequest>(request) || std::holds_alternative<ReopenRequest>(request);
}

Entry task_entry(const State& state, const Subject& subject) {
  std::optional<Entry> entry = state.entry(subject);
  if (!entry || !entry->is_task) {
    throw Error(Exit::not_found, fmt::format("there is no task {}", subject),
                "`grite task list --state all` shows them all");
  }
  return std::move(*entry);
}

Collision collision_with(const Turn& turn, Action action) {
  const bool claimed = turn.phase == Phase::claimed;
  return {.action = action,
          .reason = claimed                       ? Reason::held
                    : turn.phase == Phase::closed ? Reason::closed
                                                  : Reason::submitted,
          .holder = turn.actor,
          .rival = turn.id,
          .expires = claimed ? std::optional(turn.lease.end()) : std::nullopt};
}

Collision collision_with(const PathHolds::Hold& hold, Action action) {
  Collision collision = collision_with(hold.claim, action);
  collision.contested = hold.subject;
  return collision;
}

Decision accept(const Subject& subject, Payload payload) {
  return {Verdict::accepted, {Draft{subject, std::move(payload)}}, {subject}};
}

Decision refuse(const Subject& subject, Collision collision) {
  return {Verdict::refused, {Draft{subject, std::move(collision)}}, {subject}};
}

void check_text(std::string_view what, std::string_view text, std::size_t limit) {
  if (text.size() > limit) {
    throw Error(Exit::bad_input,
                fmt::format("the {} has {} bytes; the limit is {}", what, text.size(), limit),
                "keep long text in a file of the repository, and name the file");
  }
  if (!is_utf8(text)) {
    throw Error(Exit::bad_input, fmt::format("the {} is not valid UTF-8", what),
                "convert it first, for example with iconv");
  }
}

void check_path_count(std::size_t count) {
  if (count <= limits::kPathCount) return;
  throw Error(Exit::bad_input,
              fmt::format("{} paths are too many; the limit is {}", count, limits::kPathCount),
              "name their folder, or quote a glob so that the shell leaves it alone");
}

void check_lease(Duration ttl) {
  if (ttl <= Duration::zero())
    throw Error(Exit::bad_input, "a lease must be longer than zero", "try --ttl 30m");
}

}  // namespace grite
