#pragma once

#include <string>
#include <string_view>

#include "grite/base/json_fwd.h"
#include "grite/commands/page.h"

// How tasks, claims and events look to a person. Each takes what encoder.h makes.

namespace grite {

/// The strings of an array, with commas between.
std::string listed(const Json& strings);

/// `ready`, `held by agent-3`, and so on.
Text status_text(const Json& task);

/// `4f2a91c0 (bd-12) Fix the softmax tail`, after `lead` if that is not empty.
Text task_text(const Page& page, const Json& task, const Span& lead = {});

/// Whose it is, until when, and how far it reaches.
std::string claim_text(const Page& page, const Json& claim);

/// `check unit failed with exit 1 after 3s`
std::string verification_text(const Json& verification);

/// `text` as one word of a shell command, for a hint that can be pasted.
std::string shell_word(std::string_view text);

/// The last `count` lines of `text`, without the white space at its end.
std::string_view last_lines(std::string_view text, std::size_t count);

/// Time, actor, kind, the task unless `with_subject` is false, and what the event says.
void event_row(const Json& event, Page& page, bool with_subject);

}  // namespace grite
