#include <fmt/format.h>

#include "harness/agent/editors.h"
#include "harness/cli/stop.h"
#include "harness/tune/tune.h"

namespace grite::harness {
namespace {

SearchOptions search_options_of(const Plan& plan, int number) {
  // A candidate that passed the search and failed the check calls for other cases.
  SearchOptions options{.verify = {.seed = plan.seed + number - 1, .threads = plan.threads},
                        .candidates = plan.candidates};
  if (plan.backend == "gpu") options.verify.backend = kernels::BackendChoice::gpu;
  if (plan.backend == "cpu") options.verify.backend = kernels::BackendChoice::cpu;
  options.verify.stop = [] { return stop_signal() != 0; };
  options.should_stop = [deadline = std::chrono::steady_clock::now() + plan.attempt_limit] {
    return stop_signal() != 0 || std::chrono::steady_clock::now() >= deadline;
  };
  return options;
}

/// The search works on text with line feeds and no byte order mark. A fix should not change those too.
std::string in_form_of(std::string_view original, std::string_view source) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  const std::size_t first_end = original.find('\n');
  const bool crlf = first_end != std::string_view::npos && original.substr(0, first_end).ends_with('\r');
  std::string text(original.starts_with(kByteOrderMark) ? kByteOrderMark : "");
  for (const char c : source) {
    if (c == '\n' && crlf) text += '\r';
    text += c;
  }
  return text;
}

Proposal proposal_of(SearchResult found, const Assignment& assignment) {
  Proposal proposal{.lessons = std::move(found.attempts), .exhausted = found.exhausted && !found.source};
  if (!found.source) {
    proposal.refusal = fmt::format("The search found nothing among {} candidates{}", found.candidates,
                                   found.exhausted ? ", and has none left" : "");
    return proposal;
  }
  proposal.source = in_form_of(assignment.likeness.source, *found.source);
  if (proposal.lessons.empty()) return proposal;
  if (const AttemptResult last = proposal.lessons.back().result;
      last == AttemptResult::fixed || last == AttemptResult::faster) {
    proposal.pair = std::move(proposal.lessons.back());
    proposal.lessons.pop_back();
  }
  return proposal;
}

}  // namespace

Proposal edit_by_search(const Workplace& place, kernels::Oracle& oracle, const Plan& plan,
                        const Assignment& assignment) {
  try {
    const kernels::KernelFile kernel =
        kernels::read_kernel_file(assignment.task.original.path, place.dir(), {});
    const auto search = plan.optimize ? tune : mend;
    return proposal_of(search(kernel, assignment.memory, oracle, search_options_of(plan, assignment.number)),
                       assignment);
  } catch (const kernels::Stopped&) {
    throw_if_interrupted();
    return {.refusal = "The search ran out of time"};
  } catch (const Error& error) {
    if (error.exit() != Exit::bad_input) throw;
    return {.refusal = fmt::format("The search cannot work on it, so it needs --agent-cmd: {}", error.what()),
            .exhausted = true};
  }
}

}  // namespace grite::harness
