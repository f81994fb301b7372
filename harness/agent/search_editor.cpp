#include <fmt/format.h>

#include <algorithm>

#include "harness/agent/editors.h"
#include "harness/cli/stop.h"
#include "harness/search/focus.h"
#include "harness/search/lines.h"
#include "harness/tune/tune.h"

namespace grite::harness {
namespace {

SearchOptions search_options_of(const Plan& plan, int number) {
  SearchOptions options{.verify = oracle_options_of(plan), .candidates = plan.candidates};
  // A candidate that passed the search and failed the check calls for other cases.
  options.verify.seed += number - 1;
  options.should_stop = [deadline = std::chrono::steady_clock::now() + plan.attempt_limit] {
    return stop_signal() != 0 || std::chrono::steady_clock::now() >= deadline;
  };
  return options;
}

Proposal proposal_of(SearchResult found, const Assignment& assignment) {
  Proposal proposal{.lessons = std::move(found.attempts), .exhausted = found.exhausted && !found.source};
  if (!found.source) {
    proposal.refusal = fmt::format("The search found nothing among {} candidates{}", found.candidates,
                                   found.exhausted ? ", and has none left" : "");
    return proposal;
  }
  proposal.texts = Texts{{assignment.task.original.path, std::move(*found.source)}};
  if (proposal.lessons.empty()) return proposal;
  if (const AttemptResult last = proposal.lessons.back().result;
      last == AttemptResult::fixed || last == AttemptResult::faster) {
    proposal.pair = std::move(proposal.lessons.back());
    proposal.lessons.pop_back();
  }
  return proposal;
}

/// Searches the real file, and then its headers. Adds what it learns to `all`.
void mend_member(const std::string& name, const std::filesystem::path& root, kernels::Oracle& oracle,
                 SearchOptions options, const Memory& memory, Headway& headway, SearchResult& all) {
  const kernels::KernelFile kernel = kernels::read_kernel_file(name, root, {});
  for (const kernels::KernelFile& focus :
       kernel.real_path.empty() ? std::vector{kernel} : editing::focuses_of(kernel)) {
    const std::string path = weakly_canonical(focus.editable_path()).lexically_relative(root).string();
    if (!headway.kept().contains(path) || !headway.failing().contains(name)) continue;
    options.accepts = [&](const std::string& text) {
      Texts texts = headway.kept();
      texts[path] = editing::with_text(texts[path], text);
      return headway.keep_if_mending(texts, name);
    };
    SearchResult found = mend(focus, memory, oracle, options);
    all.candidates += found.candidates;
    all.exhausted = all.exhausted && (found.exhausted || found.source);
    std::ranges::move(found.attempts, std::back_inserter(all.attempts));
  }
}

}  // namespace

kernels::VerifyOptions oracle_options_of(const Plan& plan) {
  kernels::VerifyOptions options{
      .seed = plan.seed, .threads = plan.threads, .stop = [] { return stop_signal() != 0; }};
  if (plan.backend == "gpu") options.backend = kernels::BackendChoice::gpu;
  if (plan.backend == "cpu") options.backend = kernels::BackendChoice::cpu;
  return options;
}

Proposal edit_family_by_search(const Workplace& place, kernels::Oracle& oracle, const Plan& plan,
                               const Assignment& assignment, Headway& headway) {
  const SearchOptions options = search_options_of(plan, assignment.number);
  SearchResult all{.exhausted = true};
  for (const auto& [name, fault] : assignment.failing) {
    try {
      mend_member(name, canonical(place.dir()), oracle, options, assignment.memory, headway, all);
    } catch (const Error& error) {
      if (error.exit() != Exit::bad_input) throw;
    }
  }
  const bool has_gained = headway.kept() != assignment.start;
  if (has_gained && headway.failing().empty())
    return {.texts = headway.take_gains(), .lessons = std::move(all.attempts), .exhausted = true};
  Proposal proposal = proposal_of(std::move(all), assignment);
  for (const auto& [name, fault] : headway.failing())
    proposal.refusal += fmt::format("; {} still fails", name);
  return proposal;
}

Proposal edit_by_search(const Workplace& place, kernels::Oracle& oracle, const Plan& plan,
                        const Assignment& assignment) {
  try {
    const kernels::KernelFile kernel =
        kernels::read_kernel_file(assignment.task.original.path, place.dir(), {});
    if (kernel.python)
      return {.refusal = "It is in Python, and the built-in search edits only CUDA: give --agent-cmd",
              .exhausted = true};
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
