#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "grite/base/json_fwd.h"
#include "grite/os/fd.h"

namespace grite::harness::experiment {

/// One end of a socket that carries one JSON value a line.
class Channel {
 public:
  explicit Channel(Fd socket) : socket_(std::move(socket)) {}

  /// False if the other end has gone.
  bool send(const Json& message) const;
  /// Nothing if the other end has gone. Throws Interrupted at a signal to stop.
  std::optional<Json> receive();
  void close() { socket_.reset(); }

 private:
  Fd socket_;
  std::string unread_;
};

}  // namespace grite::harness::experiment
