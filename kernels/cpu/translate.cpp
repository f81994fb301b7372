#include "kernels/cpu/translate.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernels/cpu/symbols.h"
#include "kernels/cpu/words.h"

namespace grite::kernels::cpu {
namespace {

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

}  // namespace grite::kernels::cpu
