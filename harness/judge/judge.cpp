#include "harness/judge/judge.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "grite/os/file.h"
#include "harness/cli/git.h"
#include "harness/judge/changes.h"
#include "harness/judge/family_state.h"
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
  if (!has_commit(root, original.base)) {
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
  Hearing(const Promise& original, const kernels::KernelFile& fix, kernels::Oracle& oracle,
          const JudgeOptions& options)
      : original_(original),
        fix_(fix),
        options_(options),
        oracle_(oracle),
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
  kernels::Oracle& oracle_;
  kernels::VerifyOptions plain_;
};

/// Runs the kernels of a family whose code a fix changes through the oracle, as they were and as they are.
class FamilyHearing {
 public:
  FamilyHearing(const Family& family, const std::filesystem::path& dir, kernels::Oracle& oracle,
                const JudgeOptions& options)
      : family_(family), dir_(dir), oracle_(oracle), options_(options), before_(family, dir) {}

  Judgement run(const Texts& fix) {
    Texts original;
    for (const auto& [path, text] : fix) original[path] = read_file(dir_ / path);
    write_texts(dir_, fix);
    const FamilyState after(family_, dir_);
    if (auto refusal = before_.trespass_in(after)) return {std::move(refusal)};
    const std::vector<std::string> changed = before_.changed_in(after);

    write_texts(dir_, original);
    std::map<std::string, std::optional<kernels::Failure>> failures;
    for (const std::string& name : changed) failures[name] = failure_before(name);
    write_texts(dir_, fix);
    Judgement result{Refusal{"unchanged", "it mends no kernel that failed",
                             "edit the code that a failing kernel reaches"}};
    Words mended;
    Words unmended;
    for (const auto& [name, failure] : failures) {
      Judgement one = hear(name, after.kernels().at(name), failure ? failure->test : "");
      one.kernel = name;
      if (one.refusal) one.refusal->message = fmt::format("for {}, {}", name, one.refusal->message);
      if (one.refusal || (!failure && !one.passed())) return one;
      if (!failure) continue;
      if (mended.empty()) result = one;
      (one.passed() ? mended : unmended).push_back(name);
    }
    result.mended = std::move(mended);
    result.unmended = std::move(unmended);
    return result;
  }

 private:
  std::optional<kernels::Failure> failure_before(const std::string& name) {
    const kernels::KernelFile& kernel = before_.kernels().at(name);
    const kernels::VerifyOptions unshrunk{.backend = options_.backend, .shrink = false};
    const std::string known = reported_case(options_.report, name).value_or("");
    const auto failure = known.empty() ? std::nullopt : oracle_.replay(kernel, known, unshrunk).failure;
    return failure ? failure : oracle_.verify(kernel, unshrunk).failure;
  }

  Judgement hear(const std::string& name, const kernels::KernelFile& fix, const std::string& known_case) {
    // Its files are the fix's by now, so the original must not be run again.
    const Promise promise{before_.kernels().at(name), false};
    const auto op = kernels::load_op(promise.kernel.op, promise.kernel.path.parent_path(), oracle_.host());
    if (auto refusal = broken_promise(promise.kernel, fix, *op)) return {std::move(refusal)};
    if (auto refusal = foreign_header(promise.kernel, fix, dir_)) return {std::move(refusal)};
    return Hearing(promise, fix, oracle_, {.backend = options_.backend, .known_case = known_case}).run(*op);
  }

  const Family& family_;
  const std::filesystem::path& dir_;
  kernels::Oracle& oracle_;
  const JudgeOptions& options_;
  FamilyState before_;
};

Judgement judge_family(const Workplace& root, const std::string& base, const Family& family,
                       const Snapshot& snapshot, kernels::Oracle& oracle, const JudgeOptions& options) {
  if (family.path.empty() || options.faster) {
    throw Error(Exit::bad_input,
                options.faster ? "--faster takes no kernel with a `source:` line"
                               : fmt::format("the real file of {} is not in the commit", family.kernels[0]),
                "judge it with `grite kernel verify`");
  }
  const Original original{base, family.path, family.others};
  if (auto refusal = wrong_change(root, original)) return {std::move(refusal)};
  try {
    Texts fix;
    for (const std::string& path : original.paths()) {
      kernels::read_source(root.dir() / path, path);  // Refuses a huge file before git stores it.
      fix[path] = file_as_committed(root, path);
    }
    return FamilyHearing(family, snapshot.dir(), oracle, options).run(fix);
  } catch (const Error& error) {
    if (error.exit() != Exit::bad_input) throw;
    return {Refusal{"header", error.what(), error.hint()}};
  }
}

}  // namespace

Judgement judge(const Workplace& root, const Original& original, const kernels::Host& host,
                const JudgeOptions& options) {
  require_original(root, original);
  const Snapshot snapshot(root, original.base);
  check_out_sources(snapshot, original.base);
  kernels::Oracle oracle(host);
  if (const auto family = family_with(find_families(snapshot.place()), original.path))
    return judge_family(root, original.base, *family, snapshot, oracle, options);
  if (auto refusal = wrong_change(root, original)) return {std::move(refusal)};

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
  return Hearing(promise, fix, oracle, options).run(*op);
}

}  // namespace grite::harness
