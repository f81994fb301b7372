#pragma once

#include <functional>
#include <optional>
#include <string>

#include "grite/commands/encoder.h"
#include "miner/board/admission.h"
#include "miner/board/pulse.h"

namespace grite::board {

/// Answers the page's requests. Any thread may call.
struct Routes {
  /// An HttpHandler.
  std::optional<HttpResponse> operator()(const HttpRequest& request) const;

  Engine& engine;
  const Pulse& pulse;
  /// Gives one for this moment.
  std::function<Encoder()> encoder;
  /// The name of the repository.
  std::string source;
  std::string token;
};

}  // namespace grite::board
