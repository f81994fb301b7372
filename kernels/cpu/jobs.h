#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernels/backend/backend.h"

// What the CPU's worker is given.

namespace grite::kernels::cpu {

/// Only a backstop: the worker ends a block that runs too long by itself.
Duration deadline_of(const Execution& execution);

std::vector<std::string> arguments_of(const std::filesystem::path& module, const Signature& signature,
                                      Element dtype);

}  // namespace grite::kernels::cpu
