#pragma once

#include "grite/commands/invocation.h"
#include "grite/commands/page.h"

namespace grite {

/// The colour and width that suit one of the caller's streams.
inline Page::Options page_options(const Invocation& invocation, Channel channel, Timestamp now) {
  const Environment& env = invocation.env;
  const bool is_terminal = invocation.console.is_terminal(channel);
  return {.colour = is_terminal && env.get("NO_COLOR").empty() && env.get("TERM") != "dumb",
          .width = is_terminal ? invocation.console.width() : 0,
          .now = now};
}

}  // namespace grite
