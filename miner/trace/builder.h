#pragma once

#include <memory>

#include "grite/event/event.h"
#include "miner/trace/trace.h"

namespace grite::miner {

struct Intake;

/// Makes a Trace from events, keeping under 200 bytes of each. One thread at a time.
class TraceBuilder {
 public:
  TraceBuilder();
  ~TraceBuilder();

  /// Events may come in any order, and more than once.
  void add(const Event& event);
  /// Leaves the builder empty.
  Trace finish();

 private:
  std::unique_ptr<Intake> intake_;
};

}  // namespace grite::miner
