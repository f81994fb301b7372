#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "harness/cli/workplace.h"
#include "harness/search/memory.h"

// The log as a memory that all agents share.

namespace grite::harness {

/// An attempt may be several events. They share a tag `try:RUN:NUMBER`.
constexpr std::string_view kTryPrefix = "try:";
std::string try_tag(std::string_view run, int number);
/// A digest is ruled out only for one file under one judge. Its events name them in a tag `judge:DIGEST`.
std::string judge_tag(std::string_view description);

/// The `attempt` events among `events`, in their order.
std::vector<Attempt> attempts_in(const Json& events);
/// All that the clone's log has, oldest first.
std::vector<Attempt> logged_attempts(const Workplace& place);

/// Of the attempts on one task: how many the run has made.
int attempts_made(const std::vector<Attempt>& attempts, std::string_view run);

/// `tried` is what was ruled out under the tag `judge`. `pairs` come from any file, and are those that
/// passed. They have neither of the tags above.
Memory recall(const std::vector<Attempt>& attempts, std::string_view judge);

/// What a past fix is compared with.
struct Likeness {
  std::vector<std::string> tags;
  std::string symptom;
  std::string source;
};

/// At most `count` of the `pairs` that have `result` and anything in common with `wanted`, most like it
/// first, and none twice. Like are shared tags, shared words of the symptom, and a `before` whose tokens the
/// source has.
std::vector<Attempt> similar_pairs(const std::vector<Attempt>& pairs, AttemptResult result,
                                   const Likeness& wanted, std::size_t count);

/// Logs it, with secrets masked and long text cut. Many digests take several events.
void record_attempt(const Workplace& place, const std::string& task, const Attempt& attempt);

}  // namespace grite::harness
