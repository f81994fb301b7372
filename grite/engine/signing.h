#pragma once

#include <optional>
#include <vector>

#include "grite/engine/ledger.h"

namespace grite {

/// How events are signed.
struct Stamp {
  const Signer& signer;
  Timestamp now;
  Via via = Via::lane;
  std::optional<RequestId> request;
};

/// Signs each draft so that it follows all events of its subject, the earlier drafts included. Adding the
/// result is left to the caller. Where a subject has more heads than one event should name, it first adds
/// `merge` events to `writer`, so it must not be called while the view is being visited.
/// Throws Error: (bad input) as `sign` does; after any other, `writer` must not be flushed.
std::vector<Event> sign_all(Ledger::Writer& writer, std::vector<Draft> drafts, const Stamp& stamp);
/// The same, by the heads in `state`: an Overlay of the writer's view.
std::vector<Event> sign_all(Ledger::Writer& writer, const State& state, std::vector<Draft> drafts,
                            const Stamp& stamp);

}  // namespace grite
