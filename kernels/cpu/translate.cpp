#include "kernels/cpu/translate.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <vector>

#include "grite/base/text.h"
#include "kernels/cpu/symbols.h"

namespace grite::kernels::cpu {
namespace {

/// A name, a number, a literal or one other character.
std::size_t word_length(std::string_view text) {
  std::size_t end = 1;
  if (text[0] == '"' || text[0] == '\'') {
    while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  if (!is_word_character(text[0])) return 1;
  const bool is_number = text[0] >= '0' && text[0] <= '9';
  while (end < text.size() && (is_word_character(text[end]) || (is_number && text[end] == '\''))) ++end;
  return end;
}

/// New text for words, by their index.
using Edits = std::map<std::size_t, std::string>;

/// Shared memory is better aligned than any declaration asks, and C++ is strict about where `alignas` stands.
void drop_alignas(const Words& words, std::size_t at, std::size_t end, Edits& edits) {
  edits[at] = "";
  for (int depth = 0; ++at < end;) {
    edits[at] = "";
    depth += words[at] == "(" ? 1 : words[at] == ")" ? -1 : 0;
    if (depth == 0) return;
  }
}

/// `T name[]` becomes a reference to the launch's dynamic shared memory. `words[end]` is the semicolon.
void bind_to_dynamic(const Words& words, std::size_t at, std::size_t end, Edits& edits) {
  std::string_view name;
  for (int depth = 0; at <= end; ++at) {
    depth += words[at] == "(" ? 1 : words[at] == ")" ? -1 : 0;
    if (depth > 0) continue;
    if (name.empty() && at < end && is_word_character(words[at][0]) &&
        (words[at + 1] == "[" || at + 1 == end)) {
      name = words[at];
      edits[at] = fmt::format("(&{})", name);
    } else if (!name.empty() && (words[at] == "," || at == end)) {
      edits[at] = fmt::format(" = reinterpret_cast<decltype({})>(grite_dynamic_shared){}", name, words[at]);
      name = {};
    }
  }
}

void translate_declaration(const Words& words, std::size_t keyword, Edits& edits) {
  const auto ends_statement = [](std::string_view word) { return word == ";" || word == "{" || word == "}"; };
  std::size_t begin = keyword;
  std::size_t end = keyword;
  while (begin > 0 && !ends_statement(words[begin - 1])) --begin;
  while (end + 1 < words.size() && !ends_statement(words[end])) ++end;
  edits[keyword] = fmt::format("thread_local __attribute__((aligned({})))", kSharedSpacing);
  for (std::size_t at = begin; at < end; ++at) {
    if (words[at] == "alignas") drop_alignas(words, at, end, edits);
    if (words[at] != "extern") continue;
    edits[at] = "static";
    edits[keyword] = "";
    bind_to_dynamic(words, std::max(at, keyword) + 1, end, edits);
  }
}

/// g++ reports a volatile access as a plain one once it knows which variable is meant. So a pointer to
/// volatile is made volatile itself, and what is cast to one passes through `grite_opaque`.
void hide_volatile_target(const Words& words, std::size_t keyword, Edits& edits) {
  const auto is_name = [&](std::size_t at) { return is_word_character(words[at][0]); };
  std::size_t open = keyword;
  std::size_t star = keyword;
  while (open > 0 && is_name(open)) --open;
  while (star + 2 < words.size() && (is_name(star) || words[star] == ":")) ++star;
  if (open == 0 || star + 2 >= words.size() || words[star] != "*") return;
  const std::string_view before = words[open - 1];
  if (is_name(star + 1)) {
    if (words[star + 1] != "volatile") edits[star] = "* volatile ";
  } else if (words[open] == "<" && words[star + 1] == ">" &&
             (before == "reinterpret_cast" || before == "const_cast" || before == "static_cast")) {
    edits[open - 1] = "grite_opaque_cast";
  } else if (words[open] == "(" && words[star + 1] == ")" && (!is_name(open - 1) || before == "return") &&
             before != ")" && before != ">" &&
             (words[star + 2] == "&" || words[star + 2] == "(" || is_name(star + 2))) {
    edits[star + 1] = ")(grite_opaque)";
  }
}

}  // namespace

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

Words own_words(std::string_view code) {
  Words words;
  // By name, since g++ also flags the expansion of such a header's macro in the user's code.
  std::set<std::string_view> system_headers;
  bool in_system_header = false;
  for (std::string_view line : split(code, '\n')) {
    if (line.starts_with("# ")) {
      // `# LINE "FILE" FLAGS`, where 1 enters a file and 3 is a system header.
      const std::size_t open = line.find('"') + 1;
      const std::size_t close = line.rfind('"');
      const std::string_view file = line.substr(open, close - open);
      if (line.substr(close + 1).starts_with(" 1 3")) system_headers.insert(file);
      in_system_header = system_headers.contains(file) || file.ends_with("include/grite_prelude.h");
    }
    if (in_system_header || line.starts_with('#')) continue;
    while (!(line = trim(line)).empty()) {
      words.push_back(line.substr(0, word_length(line)));
      line.remove_prefix(words.back().size());
    }
  }
  return words;
}

std::string translate(std::string_view code) {
  const Words words = own_words(code);
  Edits edits;
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at] == "__shared__") translate_declaration(words, at, edits);
    if (words[at] == "volatile") hide_volatile_target(words, at, edits);
  }
  std::string translated;
  const char* copied = code.data();
  for (const auto& [at, text] : edits) {
    translated.append(copied, words[at].data()).append(text);
    copied = words[at].data() + words[at].size();
  }
  return translated.append(copied, code.data() + code.size());
}

bool has_inline_assembly(std::string_view code) {
  bool in_statement = false;
  for (const std::string_view word : own_words(code)) {
    if (word == "asm" || word == "__asm" || word == "__asm__") in_statement = true;
    // An empty one is a fence for the compiler.
    if (word == ":" || word == ")") in_statement = false;
    if (in_statement && word.starts_with('"') && word != R"("")") return true;
  }
  return false;
}

std::optional<std::string> gpu_only_feature(std::string_view code) {
  // A final `*` stands for any ending.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kFeatures{{
      {"tensor cores", "wmma"},
      {"CUB or Thrust", "cub thrust"},
      {"asynchronous copies", "__pipeline_* memcpy_async __mbarrier_*"},
      {"textures", "cudaTextureObject_t cudaSurfaceObject_t tex1D* tex2D* tex3D*"},
      {"clusters", "this_cluster cluster_group __cluster*"},
      {"8-bit floats", "__nv_fp8* __nv_fp6* __nv_fp4*"},
      {"address spaces", "__cvta_* __isShared __isGlobal __isLocal __isConstant"},
      {"SIMD video intrinsics",
       "__vabs* __vadd* __vavg* __vcmp* __vmax* __vmin* __vsad* __vset* __vsub* __dp2a*"},
      {"more of cooperative groups than blocks and tiles",
       "labeled_partition binary_partition block_tile_memory invoke_one* reduce_store_async "
       "reduce_update_async"},
  }};
  const Words words = own_words(code);
  for (const auto& [feature, patterns] : kFeatures) {
    for (const std::string_view pattern : split(patterns, ' ')) {
      const auto matches = [&](std::string_view word) {
        return pattern.ends_with('*') ? word.starts_with(pattern.substr(0, pattern.size() - 1))
                                      : word == pattern;
      };
      if (std::ranges::any_of(words, matches)) return std::string(feature);
    }
  }
  return std::nullopt;
}

std::optional<std::string> gpu_only_header(std::string_view said) {
  constexpr std::string_view kMissing = "fatal error: ";
  const std::size_t at = said.find(kMissing);
  if (at == std::string_view::npos) return std::nullopt;
  std::string_view header = said.substr(at + kMissing.size());
  if (header.starts_with('\'')) header.remove_prefix(1);
  header = header.substr(0, header.find_first_of(":'\n"));
  for (const std::string_view prefix :
       split("cub/ thrust/ cuda/ cutlass/ cute/ cooperative_groups/ curand cublas "
             "cudnn cuComplex cuda_awbarrier cuda_fp cuda_texture nv/",
             ' ')) {
    if (header.starts_with(prefix)) return fmt::format("<{}>", header);
  }
  return std::nullopt;
}

}  // namespace grite::kernels::cpu
