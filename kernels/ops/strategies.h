#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/ops/cases.h"

// Ways to choose cases: grite's own plan, and the seven that Sarkar (2026) compares.

namespace grite::kernels {

constexpr std::string_view kOwnStrategy = "grite";
/// The published one that the other six vary.
constexpr std::string_view kPlainStrategy = "uniform";
/// All of them, as help shows a choice.
constexpr std::string_view kStrategyChoice =
    "grite|uniform|boundary|regular|f32_only|f16_only|nan_injected|adversarial";

/// The sizes that a published strategy draws from, by the name of the dim.
using SizeChoices = std::map<std::string, std::vector<std::int32_t>>;

/// `plan.count` cases, or none if the strategy's one dtype is not among the plan's. A published strategy
/// draws shapes at random, from `choices` for the dims that it names and otherwise from the published sizes.
/// All seven draw the same shapes from one seed, but for the dim that they restrict. Throws Error (bad input)
/// for an unknown strategy, or if no shape is allowed.
std::vector<Case> strategy_cases(const Op& op, const CasePlan& plan, std::string_view strategy,
                                 const SizeChoices& choices = {});

/// One case as a benchmark would have it: normal values, the first dtype, and sizes that are powers of two.
Case benchmark_case(const Op& op, const CasePlan& plan);

}  // namespace grite::kernels
