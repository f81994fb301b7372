#pragma once

#include "grite/base/time.h"

// A process that is told to stop finishes the step that it is in, and then unwinds.

namespace grite::harness {

/// From now on SIGINT, SIGTERM and SIGHUP only ask this process to stop. One that is ignored stays so. If it
/// was started to die with its parent, that death asks the same.
void catch_stop_signals();

/// The signal that came, or 0. Any thread may call.
int stop_signal();
/// What a shell reports for a process that this signal ended.
int stopped_status();

/// It is no std::exception, so that no handler of failures takes it for one.
struct Interrupted {};

void throw_if_interrupted();

/// Sleeps, or throws Interrupted.
void rest(Duration time);

}  // namespace grite::harness
