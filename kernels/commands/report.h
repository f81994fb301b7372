#pragma once

#include <string>

#include "grite/base/error.h"
#include "grite/commands/page.h"
#include "kernels/oracle/verify.h"

// A verdict as JSON, and that JSON for a person.

namespace grite::kernels {

/// What a compiler or a kernel said, cut to a readable length and without control sequences.
std::string quoted_safely(std::string_view text);

/// `replay` is the command for a failure's case.
Json encode_verdict(const std::string& file, const Verdict& verdict, const std::string& replay);

/// For a file that got no verdict.
Json encode_refusal(const std::string& file, const Error& error);

/// Takes what either made, or an object whose `results` are such.
void render_verdicts(const Json& data, Page& page);

}  // namespace grite::kernels
