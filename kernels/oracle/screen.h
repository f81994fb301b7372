#pragma once

#include "kernels/oracle/trial.h"

namespace grite::kernels {

/// As Oracle::screen, on one back end. Throws Error (environment) if `original` cannot run there.
std::vector<Screening> screen_variants(const Harness& original, Backend& backend, Problems& problems,
                                       std::span<const std::string> variants, std::span<const Case> cases,
                                       const VerifyOptions& options);

}  // namespace grite::kernels
