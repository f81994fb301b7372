#include "grite/presence/applicant.h"

#include <algorithm>

#include "grite/base/error.h"
#include "grite/presence/lookout.h"

namespace grite {
namespace {

/// How long a waiter whose turn has come may keep others back.
constexpr Duration kTurnLength = std::chrono::seconds{3};
/// How long a blocker may lie unclaimed before a wait without limit ends. Others are often between two tasks.
constexpr Duration kUnattendedFor = std::chrono::seconds{5};
constexpr Duration kAfterFailure = std::chrono::seconds{2};
constexpr Duration kGiveWayStep{5};

ClaimTerms& terms_in(Request& request) {
  if (auto* claim = std::get_if<ClaimRequest>(&request)) return claim->terms;
  return std::get<PathClaimRequest>(request).terms;
}

/// Performs a request as a mere try under `id`, and leaves the caller as it was unless that is accepted.
std::optional<Outcome> probe(Engine& engine, Caller& caller, const Request& request, RequestId id) {
  Caller trying = caller;
  trying.probing = true;
  trying.request = id;
  Outcome outcome = engine.perform(trying, request);
  if (outcome.verdict != Verdict::accepted) return std::nullopt;
  trying.probing = false;
  caller = std::move(trying);
  return outcome;
}

}  // namespace

Applicant::Applicant(Site site, Caller& caller, Request request)
    : site_(std::move(site)),
      caller_(caller),
      request_(std::move(request)),
      id_(caller.request),
      queue_(site_.grite_dir) {}

Applicant::Outlook Applicant::look() {
  // Before the snapshot: a ticket that goes in between has then left its claim in the view.
  const std::vector<Ticket> ahead = queue_.ahead();
  const bool at_gate = site_.is_shared(caller_);
  Outlook outlook;
  site_.engine.read([&](const View& view) {
    const Circumstances circumstances{caller_.signer->actor(), site_.world.now(), at_gate};
    outlook = {decide(view, request_, circumstances)};
    if (outlook.servable()) {
      outlook.rival = first_rival(view, ahead, request_, outlook.decision, circumstances);
    } else {
      outlook.prospect = prospect_of(view, request_, circumstances.now);
      outlook.next_expiry = next_expiry(view, circumstances.now);
    }
  });
  return outlook;
}

void Applicant::bear_with(const std::optional<Ticket>& rival) {
  const Timestamp now = site_.world.now();
  if (!rival || rival->name != rival_) {
    rival_ = rival ? rival->name : "";
    rival_since_ = now;
  } else if (std::chrono::abs(now - rival_since_) >= kTurnLength) {
    queue_.pass_over(*rival);
    rival_.clear();
  }
}

void Applicant::give_way() {
  if (queue_.ahead().empty()) return;
  // The try would fetch, and what that frees belongs to those who wait.
  if (site_.is_shared(caller_) && !look().servable()) site_.engine.fetch(caller_);
  while (const std::optional<Ticket> rival = look().rival) {
    bear_with(rival);
    site_.world.sleep(kGiveWayStep);
  }
}

std::optional<Outcome> Applicant::attempt() {
  return probe(site_.engine, caller_, request_, id_);
}

bool Applicant::may_gain(std::optional<Duration> patience) {
  return patience != Duration{} && look().prospect >= (patience ? Prospect::unattended : Prospect::underway);
}

void Applicant::log_wait(std::optional<Timestamp> until) {
  const auto* claim = std::get_if<ClaimRequest>(&request_);
  const Decision decision = look().decision;
  const bool wants_any = claim != nullptr && !claim->task;
  const Subject subject = wants_any ? subject_of(caller_.signer->actor().id) : decision.drafts.at(0).subject;
  Wait wait{.labels = wants_any ? claim->labels : std::vector<std::string>(), .until = until};
  if (decision.verdict == Verdict::refused) {
    const auto& collision = std::get<Collision>(decision.drafts.at(0).payload);
    wait = {collision.holder, collision.rival, collision.contested, {}, until};
  }
  Caller recorder = caller_;
  recorder.request = site_.world.random_id<RequestId>();
  recorder.retry = false;
  // A remote that is down must not end the wait. The try that ends it pushes this too.
  recorder.sync_always = false;
  site_.engine.perform(recorder, RecordRequest{subject, std::move(wait)});
}

void Applicant::note_waited(Timestamp since) {
  terms_in(request_).waited = std::max(site_.world.now() - since, Duration{});
}

std::optional<Outcome> Applicant::wait(std::optional<Duration> patience, const std::function<void()>& check) {
  const Timestamp since = site_.world.now();
  const Timestamp until = patience ? since + *patience : Timestamp::max();
  queue_.join(caller_.signer->actor(), request_);
  Lookout lookout(site_, caller_, {queue_.folder()});
  log_wait(patience ? std::optional(until) : std::nullopt);

  Timestamp attended = since;
  Timestamp next_try = since;
  for (Timestamp now = since; now < until; now = site_.world.now()) {
    queue_.attend();
    const Outlook outlook = look();
    check();
    if (outlook.prospect == Prospect::underway || patience) attended = now;
    if (outlook.prospect == Prospect::none || now - attended >= kUnattendedFor) break;
    bear_with(outlook.rival);
    if (outlook.servable() && !outlook.rival && now >= next_try) {
      note_waited(since);
      try {
        if (auto outcome = attempt()) return outcome;
      } catch (const Error& error) {
        if (error.exit() != Exit::environment || !site_.is_shared(caller_)) throw;
        next_try = site_.world.now() + kAfterFailure;
      }
    }
    lookout.wait(std::min(until, outlook.next_expiry.value_or(until)));
  }
  give_way();
  check();
  note_waited(since);
  return std::nullopt;
}

}  // namespace grite
