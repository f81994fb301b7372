#include "tests/kernels/corpus/mutants.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <regex>
#include <set>

namespace grite::kernels {
namespace {

using Replacements = std::vector<std::string>;

struct CodeToken {
  std::string text;
  std::size_t offset = 0;
  bool after_space = false;

  bool is_name() const { return std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_'; }
  bool is_number() const { return std::isdigit(static_cast<unsigned char>(text[0])) != 0; }
};

std::vector<CodeToken> code_tokens(std::string_view source) {
  static const std::regex pattern(
      R"(//.*|#.*|0x\w+|\d+\.?\d*(e-?\d+)?\w*|\w+|\+\+|--|&&|\|\||[-+*/<>=!]=|\S)");
  std::vector<CodeToken> tokens;
  for (std::cregex_iterator it(source.data(), source.data() + source.size(), pattern), end; it != end; ++it) {
    if (it->str().starts_with("//") || it->str().starts_with('#')) continue;
    const auto offset = static_cast<std::size_t>(it->position());
    tokens.push_back({it->str(), offset, offset > 0 && source[offset - 1] == ' '});
  }
  return tokens;
}

/// Formatting sets a binary operator apart from a pointer's star and a template's bracket.
Replacements for_operator(const CodeToken& token, const CodeToken& next) {
  static const std::map<std::string, Replacements> binary = {
      {"+", {"-", "*"}},   {"-", {"+"}},         {"*", {"/", "+"}},  {"/", {"*", "%"}},  {"%", {"/"}},
      {"<", {"<=", ">"}},  {"<=", {"<", ">"}},   {">", {">=", "<"}}, {">=", {">", "<"}}, {"==", {"!="}},
      {"!=", {"=="}},      {"&&", {"||"}},       {"||", {"&&"}},     {"=", {"+="}},      {"+=", {"=", "-="}},
      {"*=", {"=", "/="}}, {"/=", {"*=", "-="}}, {"-=", {"=", "+="}}};
  if (token.text == "++") return {"--"};
  if (token.text == "-" && !next.after_space) return {"+"};
  const auto found = binary.find(token.text);
  return token.after_space && found != binary.end() ? found->second : Replacements{};
}

Replacements for_number(const std::string& text) {
  if (text.starts_with("0x")) return {fmt::format("{:#x}", std::stoull(text, nullptr, 16) >> 1)};
  if (text.ends_with('f')) {
    const double value = std::stod(text);
    if (value == 0) return {"1.0f"};
    return {"0.0f", fmt::format("{:#.6g}f", value * 1.1)};
  }
  const long long value = std::stoll(text);
  Replacements others = {std::to_string(value + 1), std::to_string(value - 1)};
  if (value > 2) others.push_back(std::to_string(value / 2));
  return others;
}

Replacements for_name(const std::string& name, const std::set<std::string>& declared) {
  // `void()` is an expression that does nothing.
  static const std::map<std::string, Replacements> builtin = {{"__syncthreads", {"void"}},
                                                              {"__syncwarp", {"void"}},
                                                              {"__shfl_xor_sync", {"__shfl_down_sync"}},
                                                              {"threadIdx", {"blockIdx"}},
                                                              {"blockIdx", {"threadIdx"}},
                                                              {"blockDim", {"gridDim"}},
                                                              {"gridDim", {"blockDim"}},
                                                              {"min", {"max"}},
                                                              {"max", {"min"}},
                                                              {"fmaxf", {"fminf"}},
                                                              {"fminf", {"fmaxf"}},
                                                              {"expf", {"exp2f"}},
                                                              {"expm1f", {"expf"}},
                                                              {"rsqrtf", {"sqrtf"}},
                                                              {"sqrtf", {"rsqrtf"}},
                                                              {"tanhf", {"atanf"}},
                                                              {"INFINITY", {"0.0f"}},
                                                              {"FLT_MAX", {"0.0f"}}};
  static const std::vector<Replacements> confusable = {
      {"x", "y"},         {"i", "j"},          {"m", "n", "k"},          {"n", "d"},
      {"a", "b"},         {"q", "k", "v"},     {"row", "col"},           {"tx", "ty"},
      {"top", "next"},    {"down", "across"},  {"a_tile", "b_tile"},     {"top", "row_top"},
      {"sum", "row_sum"}, {"kTile", "kDepth"}, {"warp_sum", "warp_max"}, {"block_sum", "block_max"}};
  if (const auto found = builtin.find(name); found != builtin.end()) return found->second;
  Replacements others;
  for (const Replacements& group : confusable) {
    if (std::ranges::find(group, name) == group.end()) continue;
    std::ranges::copy_if(group, std::back_inserter(others),
                         [&](const std::string& other) { return other != name && declared.contains(other); });
  }
  return others;
}

/// Whether the token at `i` is the name in a declaration.
bool declares(const std::vector<CodeToken>& tokens, std::size_t i) {
  if (i == 0 || !tokens[i].is_name()) return false;
  const CodeToken& before = tokens[i - 1];
  return (before.is_name() && before.text != "return") || (before.text == "*" && !before.after_space);
}

Replacements replacements_at(const std::vector<CodeToken>& tokens, std::size_t i,
                             const std::set<std::string>& declared) {
  const CodeToken& token = tokens[i];
  if (token.is_number()) return for_number(token.text);
  if (token.text == "=" && declares(tokens, i - 1)) return {};
  if (!token.is_name()) return for_operator(token, tokens[i + 1]);
  if (token.text == "float" && tokens[i + 1].is_name()) return {"scalar_t"};
  if (tokens[i - 1].text == "." && (token.text == "x" || token.text == "y"))
    return {token.text == "x" ? "y" : "x"};
  return declares(tokens, i) ? Replacements{} : for_name(token.text, declared);
}

}  // namespace

std::string Mutant::apply(std::string_view source) const {
  return std::string(source).replace(offset, token.size(), replacement);
}

std::vector<Mutant> mutants_of(std::string_view source) {
  const std::vector<CodeToken> tokens = code_tokens(source);
  std::set<std::string> declared;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (declares(tokens, i)) declared.insert(tokens[i].text);
  }
  std::vector<Mutant> mutants;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    const std::size_t offset = tokens[i].offset;
    const std::size_t start = source.rfind('\n', offset) + 1;
    const std::string_view line = source.substr(start, source.find('\n', offset) - start);
    const bool packs =
        line.find("kWidth") != std::string_view::npos || line.find("Pack") != std::string_view::npos;
    for (const std::string& replacement : replacements_at(tokens, i, declared)) {
      mutants.push_back({.offset = offset,
                         .line = static_cast<int>(std::ranges::count(source.substr(0, offset), '\n')) + 1,
                         .column = static_cast<int>(offset - start) + 1,
                         .token = tokens[i].text,
                         .replacement = replacement,
                         .concerns_16_bits = packs || replacement == "scalar_t"});
    }
  }
  return mutants;
}

}  // namespace grite::kernels
