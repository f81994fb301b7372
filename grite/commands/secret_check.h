#pragma once

#include "grite/state/request.h"

namespace grite {

class Context;

/// Throws Error (bad input) if text that the user gave for `request` looks like a credential, unless
/// --allow-secret was given. The error names the field and the kind, never the text. `Context::perform`
/// calls it; so must a command that does anything before that, such as running a check or waiting.
void refuse_secrets(Context& context, const Request& request);

}  // namespace grite
