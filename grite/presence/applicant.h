#pragma once

#include <functional>
#include <optional>

#include "grite/presence/prospect.h"
#include "grite/presence/queue.h"
#include "grite/presence/site.h"

namespace grite {

/// Takes one claim through the clone's queue. Its tries log no collision; where none is accepted, the caller
/// performs `request()` for the last time, and that try logs one. Every try has the request id that the
/// caller had at first. Failures throw Error.
class Applicant {
 public:
  /// `request` is a ClaimRequest or a PathClaimRequest.
  Applicant(Site site, Caller& caller, Request request);

  /// With the time that it has waited.
  const Request& request() const { return request_; }

  /// Returns once no earlier waiter is about to take what this would. One that does not stir for a few
  /// seconds is passed over.
  void give_way();

  /// One try. Nothing if it was refused.
  std::optional<Outcome> attempt();

  /// Whether waiting, for `patience` or else without limit, could lead anywhere.
  bool may_gain(std::optional<Duration> patience);

  /// Joins the queue, logs that, and tries whenever its turn has come. Nothing once the time is up or nothing
  /// can become ready. It calls `check` before each try and every second, which may throw to end the wait.
  std::optional<Outcome> wait(std::optional<Duration> patience, const std::function<void()>& check);

 private:
  /// What one snapshot of the view holds for the request.
  struct Outlook {
    Decision decision;
    /// If it could be served: who goes first.
    std::optional<Ticket> rival;
    /// If it could not.
    Prospect prospect = Prospect::underway;
    std::optional<Timestamp> next_expiry;

    bool servable() const { return decision.verdict == Verdict::accepted; }
  };

  Outlook look();
  /// Passes `rival` over once it has been the one for too long.
  void bear_with(const std::optional<Ticket>& rival);
  void log_wait(std::optional<Timestamp> until);
  void note_waited(Timestamp since);

  Site site_;
  Caller& caller_;
  Request request_;
  RequestId id_;
  Queue queue_;
  std::string rival_;
  Timestamp rival_since_;
};

}  // namespace grite
