#include "kernels/cpu/outline.h"

#include <algorithm>

#include "grite/base/text.h"
#include "kernels/cpu/words.h"
#include "kernels/format/source_text.h"

namespace grite::kernels::cpu {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// Such as `float4`, `make_uint2` and `dim3`.
bool names_vector(std::string_view word) {
  if (word.back() < '1' || word.back() > '4') return false;
  word.remove_suffix(1);
  return std::ranges::any_of(split("char short int long float double dim", ' '),
                             [&](std::string_view type) { return word.ends_with(type); });
}

/// `class` in a template's parameters declares none.
bool starts_class(const Words& words, std::size_t at) {
  return is_among(words[at], {"struct", "union"}) ||
         (words[at] == "class" && (at == 0 || !is_among(words[at - 1], {"<", ","})));
}

bool is_scalar_code(const Words& words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string_view word = words[at];
    const bool is_cast = word == "*" && at + 1 < words.size() && is_among(words[at + 1], {")", ">"});
    const bool is_16_bits = word.find("half") != word.npos || word.find("bfloat") != word.npos;
    if (is_cast || is_16_bits || names_vector(word) || starts_class(words, at) ||
        is_among(word, {"reinterpret_cast", "volatile", "__activemask", "cooperative_groups", "std"}))
      return false;
  }
  return true;
}

bool is_harmless_directive(const Words& words) {
  if (words[0] == "pragma")
    return words.size() > 1 &&
           (is_among(words[1], {"unroll", "nounroll", "once"}) || words[1].starts_with("nv_"));
  return is_among(words[0],
                  {"if", "ifdef", "ifndef", "elif", "else", "endif", "define", "undef", "include", "error"});
}

/// Reads one declaration's words that no bracket encloses.
class DeclarationReader {
 public:
  void read(const Words& words, std::size_t at) {
    const std::string_view word = words[at];
    if (starts_class(words, at) || is_among(word, {"enum", "operator", "namespace"}))
      found.is_movable = false;
    if (word == "<") ++angles_;
    if (word == ">") --angles_;
    if (word == "=" && angles_ <= 0) has_value_ = true;
    if (word != "(" || at == 0 || has_value_ || angles_ > 0 || !found.function.empty()) return;
    const std::string_view name = words[at - 1];
    if (is_word_character(name[0]) &&
        !is_among(name, {"__attribute__", "alignas", "decltype", "static_assert", "operator", "sizeof",
                         "void", "float", "double", "int", "unsigned", "char", "scalar_t"}))
      found.function = name;
  }

  /// Otherwise a semicolon ends it.
  bool ends_at_brace() const { return !found.function.empty(); }

  Declaration found;

 private:
  int angles_ = 0;
  bool has_value_ = false;
};

}  // namespace

std::optional<Layout> layout_of(std::string_view source) {
  const std::string code = split_source(source).code;
  if (code.find("_Pragma") != code.npos || code.find("R\"") != code.npos) return std::nullopt;
  Layout layout;
  int conditions = 0;
  bool in_head = false;
  for (const std::string_view line : split(code, '\n')) {
    if (line.starts_with("#line ")) continue;
    layout.body.append(line).push_back('\n');
    const bool is_directive = trim(line).starts_with('#');
    const Words words = own_words(trim(line).substr(is_directive ? 1 : 0));
    layout.is_scalar = layout.is_scalar && is_scalar_code(words);
    if (!is_directive || words.empty()) continue;
    if (!is_harmless_directive(words)) return std::nullopt;
    if (words[0].starts_with("if")) ++conditions;
    if (conditions == 0 && words[0].starts_with("el")) return std::nullopt;
    if (words[0] == "endif" && --conditions < 0) return std::nullopt;
    if (words.size() > 1 && is_among(words[0], {"define", "undef"})) layout.macros.emplace(words[1]);
    in_head |= words[0] == "include";
    if (!in_head || conditions > 0) continue;
    layout.head += std::exchange(layout.body, {});
    in_head = false;
  }
  if (conditions != 0 || !declarations_of(layout.head)) return std::nullopt;
  return layout;
}

std::optional<std::vector<Declaration>> declarations_of(std::string_view code) {
  constexpr std::string_view kOpening = "([{";
  constexpr std::string_view kClosing = ")]}";
  const Words words = own_words(code);
  std::vector<Declaration> all;
  DeclarationReader reader;
  std::string awaited;
  const char* begin = code.data();
  const auto end_at = [&](const char* end) {
    all.push_back(std::exchange(reader, {}).found);
    all.back().text = {std::exchange(begin, end), end};
  };
  for (std::size_t at = 0; at < words.size(); ++at) {
    const char first = words[at][0];
    if (awaited.empty()) reader.read(words, at);
    if (const std::size_t kind = kOpening.find(first); kind != kOpening.npos) awaited += kClosing[kind];
    if (kClosing.find(first) != kClosing.npos) {
      if (!awaited.ends_with(first)) return std::nullopt;
      awaited.pop_back();
    }
    if (awaited.empty() && (first == ';' || (first == '}' && reader.ends_at_brace())))
      end_at(words[at].data() + 1);
  }
  if (!awaited.empty()) return std::nullopt;
  end_at(code.data() + code.size());
  return all;
}

}  // namespace grite::kernels::cpu
