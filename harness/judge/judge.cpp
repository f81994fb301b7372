#include "harness/judge/judge.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "grite/os/file.h"
#include "harness/judge/changes.h"
#include "harness/judge/snapshot.h"
#include "kernels/format/source_text.h"
#include "kernels/ops/cases.h"

namespace grite::harness {
namespace {

constexpr int kFreshSeeds = 2;
/// For a fix that takes more than the original did, whose own cases may seldom be the original's.
constexpr std::size_t kOriginalDomainCases = 32;

std::uint64_t unseen_seed() {
  std::uint64_t seed = 0;
  if (::getentropy(&seed, sizeof seed) != 0) throw file_error("read", "the system's randomness", errno);
  return seed >> 16;  // Any reader of JSON holds 48 bits exactly.
}

void require_original(const Workplace& root, const Original& original) {
  if (!literal(root).try_git({"cat-file", "-e", original.base + "^{commit}"}).ok()) {
    throw Error(Exit::not_found, fmt::format("the commit {} is not in this clone", original.base),
                "fetch the branch of the repair, and try again");
  }
  if (!literal(root).git({"ls-tree", original.base, "--", original.path}).starts_with("100")) {
    throw Error(Exit::not_found, fmt::format("{} is no regular file in {}", original.path, original.base),
                "give the path from the repository's root");
  }
}

/// Checks out whatever is small enough to be an op file or a header.
void check_out_sources(const Snapshot& snapshot, const std::string& base) {
  std::string paths;
  for (const std::string& entry : nul_separated(snapshot.place().git({"ls-tree", "-r", "-z", "-l", base}))) {
    const std::size_t tab = entry.find('\t');
    const std::size_t size = std::strtoull(&entry[entry.rfind(' ', tab)], nullptr, 10);
    if (size <= kernels::kMostSourceBytes) paths.append(entry, tab + 1).push_back('\0');
  }
  snapshot.place()
      .with("GIT_LFS_SKIP_SMUDGE", "1")
      .git({"checkout-index", "-z", "--stdin"}, std::move(paths));
}

std::optional<Refusal> foreign_header(const kernels::KernelFile& original, const kernels::KernelFile& fix,
                                      const std::filesystem::path& root) {
  for (const auto& [path, text] : fix.headers) {
    if (original.headers.contains(path) || path.native().starts_with(root.native() + "/")) continue;
    return Refusal{"include", fmt::format("it includes {}, which is not in the repository", path.string()),
                   "put the code in the file itself"};
  }
  return std::nullopt;
}

/// Runs one fix through the oracle.
class Hearing {
 public:
  Hearing(const Promise& original, const kernels::KernelFile& fix, const kernels::Host& host,
          const JudgeOptions& options)
      : original_(original),
        fix_(fix),
        options_(options),
        oracle_(host),
        plain_{.backend = options.backend} {}

  Judgement run(const kernels::Op& op) {
    Judgement result;
    try {
      if (!options_.faster) result.original_case = failing_case(op);
      if (result.original_case.empty() || replay(result.original_case, result)) verify(op, result);
    } catch (const Error& error) {
      if (error.exit() != Exit::bad_input) throw;
      result.refusal = {"header", error.what(), "mend the header, and keep the original's shapes"};
    }
    if (options_.faster && result.passed())
      result.contest = contest(original_.kernel, fix_, oracle_, with_seed(result.seeds.back()));
    return result;
  }

 private:
  kernels::VerifyOptions with_seed(std::uint64_t seed) const {
    kernels::VerifyOptions options = plain_;
    options.seed = seed;
    return options;
  }

  /// What `ask` gives, or nothing where it meets bad input: the original need not be fit to run.
  template <typename Ask>
  static auto unless_unfit(const Ask& ask) -> decltype(ask()) {
    try {
      return ask();
    } catch (const Error& error) {
      if (error.exit() != Exit::bad_input) throw;
      return {};
    }
  }

  std::string failing_case(const kernels::Op& op) {
    std::string known =
        unless_unfit([&] { return format_case(op, kernels::parse_case(op, options_.known_case)); });
    if (!known.empty() || !original_.runs) return known;
    kernels::VerifyOptions unshrunk = plain_;
    unshrunk.shrink = false;
    const auto failure = unless_unfit([&] { return oracle_.verify(original_.kernel, unshrunk).failure; });
    return failure ? failure->test : "";
  }

  bool replay(const std::string& test, Judgement& result) {
    kernels::Verdict verdict = oracle_.replay(fix_, test, plain_);
    if (!verdict.failure) return true;
    result.verdict = std::move(verdict);
    return false;
  }

  void verify(const kernels::Op& op, Judgement& result) {
    for (int i = 0; i < kFreshSeeds && !result.verdict.failure; ++i) {
      const kernels::Verdict earlier = result.verdict;
      result.verdict = oracle_.verify(fix_, with_seed(result.seeds.emplace_back(unseen_seed())));
      result.verdict.cases += earlier.cases;
      result.verdict.uncounted_cases += earlier.uncounted_cases;
      result.verdict.cpu_cases += earlier.cpu_cases;
      result.verdict.unjudged_elements += earlier.unjudged_elements;
    }
    if (result.verdict.failure || same_domain(original_.kernel, fix_, op)) return;
    const auto cases = unless_unfit([&] {
      return oracle_.telling_cases(original_.kernel, kOriginalDomainCases, with_seed(result.seeds.back()));
    });
    for (const std::string& test : cases) {
      if (!replay(test, result)) return;
    }
  }

  const Promise& original_;
  const kernels::KernelFile& fix_;
  const JudgeOptions& options_;
  kernels::Oracle oracle_;
  kernels::VerifyOptions plain_;
};

}  // namespace

Judgement judge(const Workplace& root, const Original& original, const kernels::Host& host,
                const JudgeOptions& options) {
  require_original(root, original);
  if (auto refusal = wrong_change(root, original)) return {std::move(refusal)};

  const Snapshot snapshot(root, original.base);
  check_out_sources(snapshot, original.base);
  const std::filesystem::path file = snapshot.dir() / original.path;
  const Promise promise = read_promise(
      literal(root).git({"cat-file", "blob", original.base + ":" + original.path}), original.path, file);
  const auto op = kernels::load_op(promise.kernel.op, file.parent_path(), host);

  kernels::KernelFile fix;
  try {
    kernels::read_source(root.dir() / original.path,
                         original.path);  // Refuses a huge file before git stores it.
    const std::string bytes = file_as_committed(root, original.path);
    replace_file(file, bytes);
    fix = kernels::parse_kernel_file(bytes, original.path, file, {});
  } catch (const Error& error) {
    if (error.exit() != Exit::bad_input) throw;
    return {Refusal{"header", error.what(), error.hint()}};
  }
  if (auto refusal = broken_promise(promise.kernel, fix, *op)) return {std::move(refusal)};
  if (auto refusal = foreign_header(promise.kernel, fix, snapshot.dir())) return {std::move(refusal)};
  return Hearing(promise, fix, host, options).run(*op);
}

}  // namespace grite::harness
