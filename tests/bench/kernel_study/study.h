#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/kernels/corpus/manifest.h"

namespace grite::kernels {

inline const std::map<std::string, BackendChoice> kStudyBackends = {
    {"auto", BackendChoice::automatic}, {"cpu", BackendChoice::cpu}, {"gpu", BackendChoice::gpu}};

/// What the jobs share.
struct Study {
  Host host;
  std::vector<CorpusEntry> kernels;
  std::string backend = "cpu";
  std::optional<std::size_t> cases;
  unsigned jobs = 1;
  /// A hash of this program, which holds the oracle.
  std::string build;

  /// For one verdict among many that run at once.
  VerifyOptions options(std::uint64_t seed) const;

  /// What `measure` returns. It is kept in the cache, under `key`, this build and these options, so a study
  /// that was stopped goes on where it was.
  std::string remembered(const std::string& key, const std::function<std::string()>& measure) const;

  /// Calls `work(i)` for each i below `count`, `jobs` at once, and tells standard error how far it is.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& work) const;
};

/// `text` on one line, and safe in a cell of a Markdown table.
std::string table_cell(std::string_view text);

// Each job prints Markdown, and returns whether the oracle did as it should.

/// Each kernel against the manifest, with the seeds 1 to `seeds`. With `mended`, the wrong kernels after
/// their mends instead, which must pass.
bool sweep(const Study& study, std::size_t seeds, bool mended);

/// The time of `grite kernel verify` for each kernel, one at a time, each with an empty cache or all with
/// one.
bool speed(const Study& study, const std::filesystem::path& grite, bool one_cache);

/// The mutants of the published correct kernels, or a seeded sample of them. Each survivor is compared with
/// its original on `probes` cases a dtype.
bool mutate(const Study& study, std::optional<std::size_t> sample, std::size_t probes);

/// The search on `count` seeded mutants of the correct kernels that compile and fail: each with no memory,
/// and with the fixes of the mutants before it.
bool search_mutants(const Study& study, std::size_t count, std::uint64_t seed);

/// The search on each wrong kernel, with no memory.
bool search_corpus(const Study& study);

/// How many of the tuner's first candidates for each correct kernel the gate spares a verdict and a timing,
/// on sm_90. It needs NVRTC, and no GPU.
bool count_repeats(const Study& study);

}  // namespace grite::kernels
