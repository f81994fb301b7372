#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <thread>

#include "grite/os/file.h"
#include "kernels/backend/cache.h"
#include "tests/bench/kernel_study/study.h"

namespace grite::kernels {
namespace {

int run_study(int argc, char** argv) {
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe");
  Study study{.host = {Environment::of_process(), self.parent_path().parent_path() / "kernel-study"},
              .jobs = std::max(1U, std::thread::hardware_concurrency())};
  std::filesystem::path corpus = "kernels/corpus";
  std::filesystem::path grite = self.parent_path() / "grite";
  std::string only;
  std::size_t seeds = 20;
  std::size_t probes = 200;
  std::optional<std::size_t> sample;
  std::size_t count = 50;
  std::uint64_t seed = 1;
  bool mended = false;
  bool one_cache = false;

  CLI::App app("Measures the kernel oracle on its corpus, and prints Markdown.");
  app.require_subcommand(1)->fallthrough()->option_defaults()->always_capture_default();
  app.add_option("--corpus", corpus, "The corpus's folder");
  app.add_option("--only", only, "Only the kernels whose path holds this text");
  app.add_option("--backend", study.backend)->check(CLI::IsMember({"auto", "cpu", "gpu"}));
  app.add_option("--cases", study.cases, "Cases a verdict, in place of the oracle's default");
  app.add_option("--jobs", study.jobs, "Verdicts at once")->check(CLI::PositiveNumber);
  app.add_option("--cache", study.host.cache, "Where compiles and finished results are kept");
  CLI::App* sweeping = app.add_subcommand("sweep", "Check each kernel's verdict against the manifest");
  sweeping->add_option("--seeds", seeds, "Seeds a kernel")->check(CLI::PositiveNumber);
  sweeping->add_flag("--mended", mended, "Check that each wrong kernel passes after its mend");
  CLI::App* timing = app.add_subcommand("speed", "Time `grite kernel verify` from an empty cache");
  timing->add_option("--grite", grite, "The program to time");
  timing->add_flag("--one-cache", one_cache, "Keep the cache from one kernel to the next");
  CLI::App* mutating = app.add_subcommand("mutate", "Count the single-token mutants that the oracle kills");
  mutating->add_option("--sample", sample, "Only so many mutants, chosen at random");
  mutating->add_option("--probes", probes, "Cases a dtype that compare a survivor with its original");
  CLI::App* searching = app.add_subcommand("search", "Count the failing mutants that the search mends");
  searching->add_option("--count", count, "How many mutants")->check(CLI::PositiveNumber);
  searching->add_option("--seed", seed, "Picks the mutants");
  CLI::App* mending = app.add_subcommand("mend", "Count the wrong kernels that the search mends");
  CLI::App* sifting = app.add_subcommand("repeats", "Count the tuner's candidates that share machine code");
  CLI11_PARSE(app, argc, argv);

  study.kernels = read_manifest(corpus);
  std::erase_if(study.kernels,
                [&](const CorpusEntry& entry) { return entry.file.find(only) == std::string::npos; });
  if (study.kernels.empty()) throw Error(Exit::bad_input, "no kernel's path holds " + only);
  study.host.cache = std::filesystem::absolute(study.host.cache);
  make_directories(study.host.cache, 0700);
  study.build = content_hash({read_file(self)});

  const bool met = *sweeping    ? sweep(study, seeds, mended)
                   : *searching ? search_mutants(study, count, seed)
                   : *mending   ? search_corpus(study)
                   : *sifting   ? count_repeats(study)
                   : *timing    ? speed(study, std::filesystem::absolute(grite), one_cache)
                                : mutate(study, sample, probes);
  return static_cast<int>(met ? Exit::ok : Exit::check_failed);
}

}  // namespace
}  // namespace grite::kernels

int main(int argc, char** argv) {
  try {
    return grite::kernels::run_study(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
