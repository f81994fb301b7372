#include <gtest/gtest.h>

#include "kernels/gpu/gpu_backend.h"
#include "tests/kernels/corpus/corpus_fixture.h"

namespace grite::kernels {

void PrintTo(const CorpusEntry& entry, std::ostream* stream) {
  *stream << entry.file;
}

namespace {

class CorpusKernel : public testing::TestWithParam<CorpusEntry> {
 protected:
  /// CORPUS_SEEDS=20 tries the seeds 1 to 20. A wrong kernel fails early, so it can afford more by default.
  std::uint64_t seeds() const {
    const std::string asked = host.env.get("CORPUS_SEEDS");
    if (!asked.empty()) return std::stoull(asked);
    return GetParam().correct() || GetParam().verdict == "hang" ? 1 : 3;
  }

  void expect_manifest_verdict(BackendChoice backend) {
    const CorpusEntry& entry = GetParam();
    Oracle oracle(host);
    for (std::uint64_t seed = 1; seed <= seeds(); ++seed) {
      const Verdict verdict = oracle.verify(entry.read(), {.backend = backend, .seed = seed});
      EXPECT_TRUE(entry.accepts(outcome_of(verdict), backend))
          << "seed " << seed << ": " << outcome_of(verdict) << ", not " << entry.verdict << " (" << entry.note
          << ")\n"
          << (verdict.failure ? verdict.failure->test + " " + verdict.failure->message : "");
    }
  }

  Host host = corpus_host();
};

TEST_P(CorpusKernel, GetsItsVerdictOnTheCpu) {
  expect_manifest_verdict(BackendChoice::cpu);
}

TEST_P(CorpusKernel, GetsItsVerdictOnAGpu) {
  if (!gpu_present(host)) GTEST_SKIP() << "no GPU";
  expect_manifest_verdict(BackendChoice::gpu);
  expect_manifest_verdict(BackendChoice::automatic);
}

INSTANTIATE_TEST_SUITE_P(, CorpusKernel, testing::ValuesIn(corpus()),
                         [](const auto& row) { return row.param.path.stem().string(); });

}  // namespace
}  // namespace grite::kernels
