#include "kernels/format/device_code.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "grite/base/text.h"
#include "kernels/format/extract/program.h"
#include "kernels/format/source_text.h"

namespace grite::kernels {
namespace {

/// How g++, clang++ and NVRTC say that they do not know a name or an operator.
constexpr auto kUnknownNamePhrases = std::to_array<std::string_view>(
    {"not declared", "not been declared", "does not name a type", "there are no arguments to",
     "declared void", "undeclared identifier", "unknown type name", "no template named", "is undefined",
     "is not a template", "must be a class or namespace", "no match for 'operator", "invalid operands",
     "no operator"});

Error needs(const KernelFile& kernel, const Lack& lack, std::string_view evidence) {
  if (lack.remedy == Lack::Remedy::gpu) return needs_gpu(kernel, lack.title);
  return {Exit::environment, fmt::format("{} needs {}: {}", kernel.name, lack.title, evidence),
          lack.remedy == Lack::Remedy::include
              ? "name the folder of its headers with -I, or with an `// include:` line"
              : "only device code is compiled, and without that library"};
}

std::string_view first_error(std::string_view said) {
  for (const std::string_view line : split(said, '\n')) {
    for (const std::string_view sign : {"error:", "error :", "undefined reference", "Unresolved"}) {
      if (line.find(sign) != std::string_view::npos) return line;
    }
  }
  return said.substr(0, said.find('\n'));
}

/// The words of a compiler's message, after its place. Those in quotes, if it quotes any.
std::set<std::string> names_in(std::string_view error) {
  if (const std::size_t label = error.find("error: "); label != error.npos) error.remove_prefix(label);
  std::set<std::string> names;
  std::string word;
  bool is_quoted = error.find_first_of("'\"`") == error.npos;
  for (const char c : std::string(error) + ' ') {
    if (is_identifier(word + c)) {
      word += c;
      continue;
    }
    if (is_quoted) names.insert(word);
    word.clear();
    is_quoted ^= c == '\'' || c == '"' || c == '`';
  }
  return names;
}

bool is_named(const std::string& name, const std::set<std::string>& names) {
  const std::string mangled = fmt::format("{}{}", name.size(), name);
  return names.contains(name) || std::ranges::any_of(names, [&](const std::string& word) {
           return word.starts_with("_Z") && word.find(mangled) != std::string::npos;
         });
}

}  // namespace

Error needs_gpu(const KernelFile& kernel, std::string_view feature) {
  return {Exit::environment, fmt::format("{} needs a GPU: it uses {}", kernel.name, feature),
          "verify it on a machine with an NVIDIA GPU"};
}

DeviceCode::DeviceCode(const KernelFile& kernel, const Platform& platform) : kernel_(kernel) {
  if (kernel.real_path.empty()) {
    extraction_.text = kernel.source;
    return;
  }
  extraction_ = extract::Program(kernel, platform).extract(kernel.launches);
  if (const auto& need = extraction_.need)
    throw needs(kernel, need->second, fmt::format("`{}` in {} uses it", need->first, kernel.real_name));
}

std::string DeviceCode::explain(std::string said) const {
  if (kernel_.real_path.empty()) return said;
  said = replaced(said, kernel_.real_path.native() + ':', kernel_.real_name + ':');

  const std::string_view error = first_error(said);
  const auto says = [&](std::string_view phrase) { return error.find(phrase) != error.npos; };
  const std::set<std::string> names = names_in(error);
  const bool is_unknown = std::ranges::any_of(kUnknownNamePhrases, says);
  if (is_unknown ||
      std::ranges::any_of(split("defined,definition,incomplete,member,Unresolved,deduc", ','), says)) {
    for (const auto& [name, lack] : extraction_.lacking) {
      if (is_named(name, names))
        throw needs(kernel_, lack, fmt::format("it reaches `{}`, which uses it", name));
    }
  }
  const bool is_in_own_file = error.starts_with(kernel_.real_name) || error.starts_with(kernel_.name) ||
                              std::ranges::any_of(kernel_.headers, [&](const auto& file) {
                                return error.starts_with(file.first.native());
                              });
  if (!extraction_.libraries.empty() && (says("cannot open source file") || says("could not open") ||
                                         (error.starts_with('/') && !is_in_own_file))) {
    throw needs(kernel_, {fmt::to_string(fmt::join(extraction_.libraries, ", "))},
                fmt::format("its headers do not compile here: {}", error));
  }
  const bool is_declared = !says("operator") && std::ranges::any_of(names, [&](const std::string& name) {
    return extraction_.declared.contains(name);
  });
  if (is_unknown && !is_declared && !extraction_.unseen.empty()) {
    Lack all = extraction_.unseen[0];
    for (const Lack& lack : std::span(extraction_.unseen).subspan(1)) all.title += " or " + lack.title;
    throw needs(kernel_, all, fmt::format("it is absent, and may have what the compiler misses: {}", error));
  }
  return said;
}

}  // namespace grite::kernels
