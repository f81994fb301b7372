#include "grite/log/bundle.h"

#include <fmt/format.h>

#include "grite/base/text.h"
#include "grite/log/git_store.h"
#include "grite/log/store_git.h"
#include "grite/os/file.h"

namespace grite {
namespace {

constexpr std::string_view kBundledRef = "refs/heads/log";
constexpr const char* kHowToBundle =
    "make it with `grite export --format bundle --out FILE`, and copy it as a binary file";

std::vector<CommitId> log_tips_in(std::string_view header) {
  std::vector<CommitId> tips;
  for (const std::string_view line : split(header, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    const auto tip = words.size() == 2 ? CommitId::parse(words[0]) : std::nullopt;
    if (!tip) continue;
    const std::string_view ref = words[1];
    if (ref != kBundledRef && !ref.starts_with("refs/grite/lanes/") && !ref.starts_with("refs/grite/gates/"))
      return {};
    tips.push_back(*tip);
  }
  return tips;
}

}  // namespace

bool is_bundle(std::string_view bytes) {
  return bytes.starts_with("# v2 git bundle") || bytes.starts_with("# v3 git bundle");
}

void write_bundle(const std::filesystem::path& grite_dir, const Environment& env,
                  const std::filesystem::path& file) {
  const ProcessResult made =
      git_in_store(grite_dir, env, {"git", "bundle", "create", "--quiet", file, std::string(kBundledRef)});
  if (!made.ok()) {
    throw Error(Exit::environment, "cannot make the bundle: " + to_utf8(trim(made.err)),
                "check the free disk space, then run `grite doctor`");
  }
}

std::vector<CommitId> unpack_bundle(const std::filesystem::path& grite_dir, const Environment& env,
                                    std::string_view bytes) {
  if (!is_bundle(bytes)) throw Error(Exit::bad_input, "the file is not a git bundle", kHowToBundle);
  const std::size_t end = bytes.find("\n\nPACK");
  if (end == std::string_view::npos)
    throw Error(Exit::bad_input, "the bundle is cut short, or its line ends were converted", kHowToBundle);
  std::vector<CommitId> tips = log_tips_in(bytes.substr(0, end));
  if (tips.empty())
    throw Error(Exit::bad_input, "the bundle holds other refs than those of a grite log", kHowToBundle);

  // With --strict, git refuses a pack whose commits lack a parent, so the log cannot come to have a hole.
  const ProcessResult indexed =
      git_in_store(grite_dir, env, {"git", "index-pack", "--stdin", "--fix-thin", "--strict"},
                   std::string(bytes.substr(end + 2)));
  if (!indexed.ok()) {
    throw Error(Exit::bad_input, fmt::format("cannot read the bundle: {}", to_utf8(trim(indexed.err))),
                kHowToBundle);
  }
  sync_path(store_path(grite_dir) / "objects/pack");
  return tips;
}

}  // namespace grite
