#include "harness/judge/family_state.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/base/text.h"
#include "kernels/format/declarations.h"
#include "kernels/format/source_text.h"

namespace grite::harness {
namespace {

/// All that is compiled and launched, wherever in its file it stands.
std::string code_of(const kernels::KernelFile& kernel) {
  std::string code;
  for (const std::string_view line : split(kernel.source, '\n')) {
    if (!line.starts_with("#line")) code.append(line).push_back('\n');
  }
  if (kernel.real_path.empty()) {
    for (const auto& [path, text] : kernel.headers) code += text;
  }
  for (const auto& [name, value] : kernel.constants) code += fmt::format("{}={}\n", name, value);
  for (const auto& [name, value] : kernel.typed_constants) code += fmt::format("{}={}\n", name, value.text());
  for (const kernels::Launch& launch : kernel.launches) {
    for (const auto& extent : {launch.grid, launch.block}) {
      for (const kernels::Expression& size : extent) code += size.text() + "\n";
    }
    if (launch.shared_bytes) code += launch.shared_bytes->text();
  }
  for (const kernels::Requirement& requirement : kernel.requirements) code += requirement.condition.text();
  return code;
}

/// The lines of a text that only some platform compiles, which `source` does not show.
std::string conditional_code_of(const kernels::KernelFile& kernel,
                                const kernels::SourceDeclaration& declaration) {
  const auto header = kernel.headers.find(declaration.file);
  const std::string& text = header == kernel.headers.end() ? kernel.real_text : header->second;
  const std::string own =
      text.substr(std::min(declaration.begin, text.size()), declaration.end - declaration.begin);
  return own.find("#if") == std::string::npos ? "" : own;
}

bool is_open_directive(std::string_view line) {
  const kernels::Tokens words = kernels::tokenize(line);
  return words.size() > 1 && words[0] == "#" && (words[1] == "define" || words[1] == "include");
}

}  // namespace

FamilyState::FamilyState(const Family& family, const std::filesystem::path& root) {
  const std::filesystem::path dir = canonical(root);
  for (const std::string& name : family.kernels) {
    const kernels::KernelFile& kernel = kernels_[name] = kernels::read_kernel_file(name, dir, {});
    code_[name] = code_of(kernel);
    if (kernel.real_path.empty()) continue;
    for (const kernels::SourceDeclaration& one : kernels::read_declarations(kernel)) {
      if (one.reached) code_[name] += conditional_code_of(kernel, one);
      files_[weakly_canonical(one.file).lexically_relative(dir)].parts.push_back(
          {fmt::format("{}{}", one.scope, fmt::join(one.names, ",")), one.begin, one.end,
           one.kind == kernels::SourceDeclaration::Kind::host_function, one.reached});
    }
  }
  std::vector<std::string> paths = family.others;
  paths.push_back(family.path);
  std::erase_if(files_, [&](const auto& file) { return std::ranges::count(paths, file.first) == 0; });
  for (const std::string& path : paths) {
    // A kernel without a `source:` line has no host code, nor have the headers that only such kernels use.
    const bool is_real = std::ranges::any_of(
        kernels_, [&](const auto& kernel) { return kernel.second.real_path == dir / path; });
    if (kernels_.contains(path)) {
      files_.erase(path);
    } else if (is_real || files_.contains(path)) {
      files_[path].text = kernels::decode_source(kernels::read_source(dir / path, path), path);
    }
  }
}

std::vector<std::string> FamilyState::changed_in(const FamilyState& later) const {
  std::vector<std::string> changed;
  for (const auto& [name, code] : code_) {
    if (later.code_.at(name) != code) changed.push_back(name);
  }
  return changed;
}

std::vector<std::string> FamilyState::File::fixed_parts(const std::set<std::string>& open) const {
  std::map<std::size_t, std::string> host;
  std::string rest = text;
  for (const Part& part : parts) {
    if (part.end > text.size()) continue;
    const std::size_t size = part.end - part.begin;
    if (part.is_host) host[part.begin] = text.substr(part.begin, size);
    if (part.is_host || open.contains(part.name)) rest.replace(part.begin, size, size, ' ');
  }
  std::vector<std::string> fixed;
  fixed.reserve(host.size());
  for (auto& [begin, function] : host) fixed.push_back(std::move(function));
  const std::string code = kernels::split_source(rest).code;
  for (const std::string_view line : split(code, '\n')) {
    if (!trim(line).empty() && !is_open_directive(line)) fixed.emplace_back(trim(line));
  }
  return fixed;
}

std::optional<Refusal> FamilyState::trespass_in(const FamilyState& later) const {
  std::set<std::string> known;
  std::set<std::string> open;
  for (const FamilyState* state : {this, &later}) {
    for (const auto& [path, file] : state->files_) {
      for (const Part& part : file.parts) {
        if (state == this) known.insert(part.name);
        if (part.reached || !known.contains(part.name)) open.insert(part.name);
      }
    }
  }
  for (const auto& [path, file] : files_) {
    const std::vector<std::string> was = file.fixed_parts(open);
    const auto found = later.files_.find(path);
    const std::vector<std::string> is =
        found == later.files_.end() ? File().fixed_parts(open) : found->second.fixed_parts(open);
    const auto [old_part, new_part] = std::ranges::mismatch(was, is);
    if (old_part == was.end() && new_part == is.end()) continue;
    const std::string& part = was.size() < is.size() || old_part == was.end() ? *new_part : *old_part;
    return Refusal{"host_code",
                   fmt::format("it changes host code, or code that no launch reaches, in {}: `{}`", path,
                               part.substr(0, part.find('\n'))),
                   "change only the kernels and what they call"};
  }
  return std::nullopt;
}

}  // namespace grite::harness
