#include "harness/sim/workload.h"

#include <numeric>

#include "harness/sim/ground.h"
#include "harness/sim/journal.h"

namespace grite::harness::sim {

using namespace std::chrono_literals;

Workload::Workload(Chance& chance)
    : chance_(chance),
      offline_(chance.happens(0.5) ? 0.5 * chance.fraction() : 0),
      sync_always_(chance.happens(0.2) ? chance.fraction() : 0),
      short_leases_(chance.happens(0.7) ? chance.fraction() : 0),
      paths_(chance.happens(0.4)),
      blockers_(chance.happens(0.25)) {
  constexpr std::array<std::uint64_t, kVerbs> kUsual = {5, 4, 3, 3, 1, 3, 3, 1, 3, 1, 1, 3};
  for (std::size_t i = 0; i < kVerbs; ++i) weights_.at(i) = kUsual.at(i) * chance.below(4);
  weights_[static_cast<std::size_t>(Verb::claim)] += 3;
  if (!paths_) weights_[static_cast<std::size_t>(Verb::claim_paths)] = 0;
}

Workload::Verb Workload::draw_verb(Verb last) {
  const auto* end = weights_.cbegin() + static_cast<std::size_t>(last) + 1;
  std::uint64_t left = chance_.below(std::accumulate(weights_.cbegin(), end, std::uint64_t{0}));
  std::size_t verb = 0;
  for (; left >= weights_.at(verb); ++verb) left -= weights_.at(verb);
  return static_cast<Verb>(verb);
}

Order Workload::next(const std::string& actor) {
  Order order = order_for(draw_verb(Verb::sync), actor);
  order.offline = order.request && chance_.happens(offline_);
  order.sync_always = chance_.happens(sync_always_);
  if (order.offline) order.words += " --offline";
  return order;
}

Order Workload::next_gated(const std::string& actor) {
  return order_for(draw_verb(Verb::close), actor);
}

Duration Workload::any_lease() {
  return chance_.happens(short_leases_) ? chance_.between(100ms, 4s) : kDefaultLease;
}

Held Workload::held_by(const std::string& actor, bool tasks_only) {
  const std::vector<Held>& claims = claims_[actor];
  if (!claims.empty() && chance_.happens(0.85)) {
    Held held = chance_.happens(0.6) ? claims.back() : claims[chance_.below(claims.size())];
    if (chance_.happens(0.5)) held.claim.clear();
    if (!tasks_only || !held.subject.starts_with(kPathPrefix)) return held;
  }
  return {subject_of(any_task())};
}

Order Workload::create(const std::string& actor) {
  CreateRequest request;
  for (std::uint8_t& byte : request.task.bytes) byte = static_cast<std::uint8_t>(chance_.next());
  request.create.fields.title = "A task";
  std::string words = "create " + request.task.brief();
  if (paths_ && chance_.happens(0.6)) {
    request.create.paths = {std::string(kGrounds.at(chance_.below(kGrounds.size())).glob)};
    words += " --path " + request.create.paths.front();
  }
  if (blockers_ && !tasks_.empty() && chance_.happens(0.5)) {
    request.create.blocked_by = {any_task()};
    words += " --blocked-by " + request.create.blocked_by.front().brief();
  }
  return {.actor = actor, .request = std::move(request), .words = std::move(words)};
}

Order Workload::claim(Verb verb, const std::string& actor) {
  const ClaimTerms terms = {.ttl = any_lease()};
  if (verb == Verb::claim_any)
    return {.actor = actor, .request = ClaimRequest{.terms = terms}, .words = "claim any task"};
  if (verb == Verb::claim) {
    const TaskId task = any_task();
    return {.actor = actor,
            .request = ClaimRequest{.task = task, .terms = terms},
            .words = "claim " + task.brief()};
  }
  PathClaimRequest request = {.terms = terms};
  std::string words = "claim paths";
  for (std::uint64_t left = 1 + chance_.below(2); left > 0; --left) {
    request.globs.push_back({std::string(kGrounds.at(chance_.below(kGrounds.size())).glob)});
    words += ' ' + request.globs.back().text;
  }
  return {.actor = actor, .request = std::move(request), .words = std::move(words)};
}

Order Workload::edit(const std::string& actor) {
  const TaskId task = any_task();
  const bool adds = chance_.happens(0.5);
  Payload edit;
  switch (chance_.below(blockers_ ? 5 : 3)) {
    case 0:
      edit = Update{{.title = actor + "'s title", .priority = static_cast<int>(chance_.below(3))}};
      break;
    case 1:
      edit = Comment{"A remark"};
      break;
    case 2:
      edit = adds ? Label{.add = {"bug"}} : Label{.remove = {"bug"}};
      break;
    default:
      edit = adds ? Depend{.add = {any_task()}} : Depend{.remove = {any_task()}};
  }
  std::string words = fmt::format("{} {}", kind_of(edit), task.brief());
  return {.actor = actor, .request = EditRequest{task, std::move(edit)}, .words = std::move(words)};
}

Order Workload::order_for(Verb verb, const std::string& actor) {
  if (verb <= Verb::claim_paths) return claim(verb, actor);
  if (verb == Verb::create) return create(actor);
  if (verb == Verb::edit) return edit(actor);
  if (verb == Verb::sync) return {.actor = actor, .words = "sync"};
  const auto order = [&](std::string_view name, const Held& held, Request request) {
    return Order{.actor = actor,
                 .request = std::move(request),
                 .words = fmt::format("{} {}{}{}", name, brief(held.subject),
                                      held.claim.empty() ? "" : " --claim ", held.claim.substr(0, 8))};
  };
  if (verb == Verb::force_release || verb == Verb::reopen) {
    const TaskId task = any_task();
    const Held held = {subject_of(task)};
    return verb == Verb::reopen ? order("reopen", held, ReopenRequest{task})
                                : order("release --force", held, SweepRequest{.subjects = {held.subject}});
  }
  const Held held = held_by(actor, verb == Verb::submit || verb == Verb::close);
  if (verb == Verb::renew) return order("renew", held, RenewRequest{{held}, any_lease()});
  if (verb == Verb::release) return order("release", held, ReleaseRequest{{held}});
  if (verb == Verb::submit) return order("submit", held, SubmitRequest{held});
  const bool forced = chance_.happens(0.1);
  return order(forced ? "close --force" : "close", held, CloseRequest{held, {.forced = forced}});
}

void Workload::learn(const Outcome& outcome) {
  for (const Event& event : outcome.events) {
    if (event.as<Create>() != nullptr) tasks_.push_back(TaskId::parse(event.subject).value());
    if (event.as<Claim>() != nullptr) claims_[event.actor.name].push_back({event.subject, event.id.hex()});
  }
}

}  // namespace grite::harness::sim
