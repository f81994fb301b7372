#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "grite/os/held_file.h"
#include "grite/state/request.h"

namespace grite {

/// What one waiter asks for.
struct Ticket {
  /// Names sort in the order of arrival.
  std::string name;
  Actor actor;
  /// A ClaimRequest or a PathClaimRequest, less its terms.
  Request request;
};

/// One claimant's sight of the clone's queue, a folder of tickets, and its own place there. A ticket counts
/// only while its waiter holds it, so that of a dead waiter is void at once. Failures throw Error.
class Queue {
 public:
  /// Whoever waits now is ahead of this claimant, and nobody who comes later is.
  explicit Queue(const std::filesystem::path& grite_dir);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  const std::filesystem::path& folder() const { return folder_; }

  /// Takes the last place.
  void join(const Actor& actor, const Request& request);
  /// The live tickets before this claimant, first to last, less those that are passed over.
  std::vector<Ticket> ahead() const;

  /// Nobody waits for this ticket again until its waiter calls `attend`.
  void pass_over(const Ticket& ticket) const;
  void attend() const;

 private:
  void discard(const std::string& name) const;

  std::filesystem::path folder_;
  /// Tickets with lesser names are ahead. Empty if there were none.
  std::string place_;
  std::optional<HeldFile> own_;
};

}  // namespace grite
