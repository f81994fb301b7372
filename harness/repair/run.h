#pragma once

#include "grite/commands/context.h"
#include "harness/repair/order.h"

namespace grite::harness {

/// Surveys the kernels, opens their tasks, lets agents work until none can, audits, and clears up. Returns
/// the result that summary.h describes, also when some stay unfixed. The user's files, index, HEAD and config
/// are never written. After a signal it clears up and then dies of that signal. Failures throw Error.
Json run_repair(Context& context, Order order);

}  // namespace grite::harness
