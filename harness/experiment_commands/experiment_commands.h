#pragma once

#include "grite/commands/command.h"

namespace grite::harness {}  // namespace grite::harness
