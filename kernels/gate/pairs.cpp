#include "kernels/gate/pairs.h"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "grite/base/json_fwd.h"
#include "kernels/format/source_text.h"

namespace grite::kernels::gate {
namespace {

using SharedKernel = std::shared_ptr<const KernelFile>;

constexpr const char* kManifestHint =
    R"(write it as {"kernels": [{"file": "a.cu", "verdict": "pass"}, {"file": "b.cu", "verdict": "mismatch"}]})";

SharedKernel mended(const KernelFile& kernel, const Json& mend) {
  const std::string replaced = mend.at("replace");
  std::string text = kernel.editable_text();
  const std::size_t at = text.find(replaced);
  if (at == std::string::npos)
    throw error_at(kernel.name, 0, fmt::format("it lacks the `{}` that its mend replaces", replaced));
  KernelFile result =
      with_editable_text(kernel, text.replace(at, replaced.size(), mend.at("with").get<std::string>()));
  result.name += ", mended";
  return std::make_shared<KernelFile>(std::move(result));
}

std::string hazard_of(const std::string& verdict) {
  const bool stops_a_card = verdict == "hang" || verdict == "out_of_bounds" || verdict == "misaligned";
  return stops_a_card ? "its fault is " + verdict : "";
}

std::vector<Pair> pairs_of_rows(const Json& rows, const std::filesystem::path& folder,
                                const std::filesystem::path& cwd, const SourceOptions& options) {
  std::vector<SharedKernel> kernels;
  std::map<std::string, SharedKernel> first_correct;
  for (const Json& row : rows) {
    const SharedKernel& kernel = kernels.emplace_back(std::make_shared<KernelFile>(
        read_kernel_file(folder / row.at("file").get<std::string>(), cwd, options)));
    if (row.at("verdict") == "pass") first_correct.try_emplace(kernel->op, kernel);
  }
  std::vector<Pair> pairs;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const Json& row = rows.at(i);
    const std::string verdict = row.at("verdict");
    if (verdict == "compile_error") continue;
    const SharedKernel before =
        row.contains("mend") ? mended(*kernels[i], row.at("mend")) : first_correct[kernels[i]->op];
    if (before && before != kernels[i])
      pairs.push_back({verdict == "pass" ? "form" : "bug", before, kernels[i], hazard_of(verdict)});
  }
  return pairs;
}

}  // namespace

std::vector<Pair> pairs_of_manifest(const std::string& name, const std::filesystem::path& cwd,
                                    const SourceOptions& options) {
  const std::string manifest = std::filesystem::path(name) / "manifest.json";
  if (std::error_code absent; !std::filesystem::exists(cwd / manifest, absent))
    throw error_at(name, 0, "the folder has no manifest.json",
                   fmt::format("name files in pairs, or {}", kManifestHint));
  std::vector<Pair> pairs;
  try {
    const Json parsed = Json::parse(decode_source(read_source(cwd / manifest, manifest), manifest));
    pairs = pairs_of_rows(parsed.at("kernels"), name, cwd, options);
  } catch (const Json::exception& error) {
    throw error_at(manifest, 0, error.what(), kManifestHint);
  }
  if (pairs.empty()) throw error_at(manifest, 0, "no two of its kernels make a pair", kManifestHint);
  return pairs;
}

}  // namespace grite::kernels::gate
