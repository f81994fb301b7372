#include "harness/search/search.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <future>
#include <random>

#include "grite/base/text.h"
#include "tests/bench/kernel_study/study.h"
#include "tests/kernels/corpus/mutants.h"

namespace grite::kernels {
namespace {

/// Far from the seeds that the search uses.
constexpr std::uint64_t kUnseenSeed = 1000;

struct Searched {
  harness::SearchResult result;
  /// Its fix passes on a seed that it did not see.
  bool holds = false;

  std::string cells() const {
    return fmt::format("{} | {}", holds ? "yes" : result.source ? "refuted" : "no", result.candidates);
  }
  std::string fix() const { return result.source ? table_cell(trim(result.attempts.back().after)) : ""; }
};

Searched search_one(const Study& study, Oracle& oracle, const CorpusEntry& entry, const KernelFile& kernel,
                    const harness::Memory& memory) {
  Searched searched{harness::mend(kernel, memory, oracle, {.verify = study.options(1)})};
  searched.holds =
      searched.result.source &&
      !oracle.verify(entry.with_source(*searched.result.source), study.options(kUnseenSeed)).failure;
  return searched;
}

void print_totals(std::string_view group, const std::vector<Searched>& all) {
  std::vector<std::size_t> counts;
  std::size_t total = 0;
  for (const Searched& searched : all) {
    total += searched.result.candidates;
    if (searched.holds) counts.push_back(searched.result.candidates);
  }
  std::ranges::sort(counts);
  fmt::print("| {} | {} | {} | {} | {} |\n", group, all.size(), counts.size(), total,
             counts.empty() ? 0 : counts[counts.size() / 2]);
}

void print_totals_head() {
  fmt::print("\n| | Kernels | Mended | Candidates in all | Median for a fix |\n|---|--:|--:|--:|--:|\n");
}

struct Drawn {
  const CorpusEntry* entry;
  Mutant mutant;
  KernelFile kernel;
};

/// A kernel at random, and one of its mutants at random, until there are enough.
std::vector<Drawn> draw_failing(const Study& study, Oracle& oracle, std::size_t count, std::uint64_t seed) {
  std::vector<const CorpusEntry*> correct;
  for (const CorpusEntry& entry : study.kernels) {
    if (entry.correct()) correct.push_back(&entry);
  }
  std::mt19937_64 random(seed);
  std::vector<Drawn> drawn;
  std::set<std::string> seen;
  VerifyOptions options = study.options(1);
  options.shrink = false;
  for (std::size_t turn = 0; drawn.size() < count; ++turn) {
    if (correct.empty() || turn > 100 * count)
      throw Error(Exit::bad_input, "these kernels have too few failing mutants");
    const CorpusEntry* entry = correct[random() % correct.size()];
    const std::string source = entry->read().source;
    const std::vector<Mutant> mutants = mutants_of(source);
    const Mutant& mutant = mutants.at(random() % mutants.size());
    if (!seen.insert(mutant.apply(source)).second) continue;
    try {
      KernelFile kernel = entry->with_source(mutant.apply(source));
      const auto failure = oracle.verify(kernel, options).failure;
      if (failure && failure->fault != Fault::compile_error)
        drawn.push_back({entry, mutant, std::move(kernel)});
    } catch (const Error& error) {
      if (error.exit() != Exit::bad_input) throw;
    }
  }
  return drawn;
}

}  // namespace

bool search_mutants(const Study& study, std::size_t count, std::uint64_t seed) {
  Oracle oracle(study.host);
  const std::vector<Drawn> drawn = draw_failing(study, oracle, count, seed);
  std::vector<Searched> alone;
  std::vector<Searched> taught;
  harness::Memory memory;
  fmt::print(
      "| Mutant | Fault | Mended | Candidates | With memory | Candidates | Fix "
      "|\n|---|---|---|--:|---|--:|---|\n");
  for (const auto& [entry, mutant, kernel] : drawn) {
    auto beside =
        std::async(study.jobs > 1 ? std::launch::async : std::launch::deferred, search_one, std::cref(study),
                   std::ref(oracle), std::cref(*entry), std::cref(kernel), harness::Memory());
    taught.push_back(search_one(study, oracle, *entry, kernel, memory));
    alone.push_back(beside.get());
    if (taught.back().holds) memory.pairs.push_back(taught.back().result.attempts.back());
    const auto& failure = alone.back().result.failure;
    fmt::print("| {}:{}:{} `{}` to `{}` | {} | {} | {} | {} |\n", entry->file, mutant.line, mutant.column,
               table_cell(mutant.token), table_cell(mutant.replacement),
               failure ? name_of(failure->fault) : "", alone.back().cells(), taught.back().cells(),
               taught.back().fix());
    std::fflush(stdout);
  }
  print_totals_head();
  print_totals("No memory", alone);
  print_totals("With memory", taught);
  return static_cast<std::size_t>(std::ranges::count(taught, true, &Searched::holds)) * 10 >= count * 7;
}

bool search_corpus(const Study& study) {
  Oracle oracle(study.host);
  std::vector<Searched> published;
  std::vector<Searched> further;
  fmt::print("| Kernel | Fault | Mended | Candidates | Fix |\n|---|---|---|--:|---|\n");
  for (const bool is_published : {true, false}) {
    for (const CorpusEntry& entry : study.kernels) {
      if (entry.correct() || entry.published != is_published) continue;
      const Searched& searched = (is_published ? published : further)
                                     .emplace_back(search_one(study, oracle, entry, entry.read(), {}));
      fmt::print("| {} | {} | {} | {} |\n", entry.file, entry.verdict, searched.cells(), searched.fix());
      std::fflush(stdout);
    }
  }
  print_totals_head();
  print_totals("Published", published);
  print_totals("Further", further);
  return static_cast<std::size_t>(std::ranges::count(published, true, &Searched::holds)) * 10 >=
         published.size() * 8;
}

}  // namespace grite::kernels
