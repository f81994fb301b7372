#include "harness/tune/knobs.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <set>

#include "grite/base/text.h"
#include "kernels/format/tokens.h"

namespace grite::harness {
namespace {

using Role = Knob::Role;

bool is_in_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.';
}

class KnobFinder {
 public:
  explicit KnobFinder(const kernels::KernelFile& kernel) : source_(kernel.source) {
    for (const auto& requirement : kernel.requirements) {
      for (const std::string& token : kernels::tokenize(requirement.text)) required_.insert(token);
    }
  }

  std::vector<Knob> find() && {
    bool in_comment = false;
    for (std::string_view line : split(source_, '\n')) {
      line = trim(line);
      if (!in_comment && line.starts_with("//")) {
        read_header(trim(line.substr(2)));
        continue;
      }
      while (!line.empty()) {
        const std::size_t end = in_comment ? line.find("*/") : std::min(line.find("/*"), line.find("//"));
        if (!in_comment) read_code(line.substr(0, end));
        if (end == std::string_view::npos || line.substr(end, 2) == "//") break;
        in_comment = !in_comment;
        line.remove_prefix(end + 2);
      }
    }
    return std::move(knobs_);
  }

 private:
  std::vector<Numeral> numerals_in(std::string_view text) const {
    std::vector<Numeral> found;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const std::size_t start = at;
      while (at < text.size() && is_in_word(text[at])) ++at;
      const std::string_view word = text.substr(start, at - start);
      std::int32_t value = 0;
      const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
      const auto length = static_cast<std::size_t>(end - word.data());
      if (error == std::errc{} && word[0] != '0' &&
          word.find_first_not_of("uUlL", length) == std::string_view::npos)
        found.push_back({static_cast<std::size_t>(word.data() - source_.data()), length, value});
    }
    return found;
  }

  /// One knob for each number, which takes along the nearest before it that is one less.
  void add(Role role, std::string_view text) {
    std::vector<Numeral> numerals = numerals_in(text);
    for (std::size_t i = 0; i < numerals.size(); ++i) {
      Knob knob{role, numerals[i].value};
      if (i + 1 < numerals.size() && numerals[i + 1].value == knob.value + 1 && role != Role::block &&
          source_.substr(0, numerals[i + 1].offset).find('/', numerals[i].offset) != std::string_view::npos) {
        numerals[i].is_one_under = true;
        knob.numerals.push_back(numerals[i++]);
        ++knob.value;
      }
      knob.numerals.push_back(numerals[i]);
      if (knob.value > 1 || role == Role::constant || role == Role::unroll) knobs_.push_back(std::move(knob));
    }
  }

  void read_header(std::string_view line) {
    if (line.starts_with("scratch:")) add(Role::extent, line);
    const std::size_t open = line.find("<<<");
    const std::size_t close = line.rfind(">>>");
    if (!line.starts_with("launch:") || close == std::string_view::npos || open > close) return;
    add(Role::constant, line.substr(0, open));
    Role role = Role::grid;
    std::size_t start = open;
    for (std::size_t at = open, depth = 0; at < close && role != Role::extent; ++at) {
      depth += line[at] == '(' ? 1 : 0;
      depth -= line[at] == ')' ? 1 : 0;
      if (at + 1 < close && (line[at] != ',' || depth > 0)) continue;
      add(role, line.substr(start, at + 1 - start));
      start = at + 1;
      role = role == Role::grid ? Role::block : Role::extent;
    }
    add(Role::extent, line.substr(start));
  }

  void read_code(std::string_view code) {
    const kernels::Tokens tokens = kernels::tokenize(code);
    const auto has = [&](std::string_view word) { return std::ranges::count(tokens, word) > 0; };
    if (has("pragma")) return add(has("unroll") ? Role::unroll : Role::code, code);
    if (has("__shared__") || has("__launch_bounds__")) return add(Role::extent, code);
    const bool is_defined = has("define") || has("enum") || (has("=") && (has("constexpr") || has("const")));
    if (!is_defined) return add(Role::code, code);
    if (std::ranges::any_of(tokens, [&](const auto& token) {
          return kernels::is_identifier(token) && required_.contains(token);
        }))
      return;
    // A `const` that is computed from other names is a local value, and no setting.
    const auto value = std::ranges::find(tokens, "=");
    const bool is_computed =
        !has("constexpr") && !has("enum") &&
        std::any_of(value, tokens.end(), [](const auto& token) { return kernels::is_identifier(token); });
    add(is_computed || has("float") || has("double") ? Role::code : Role::constant, code);
  }

  std::string_view source_;
  std::set<std::string> required_;
  std::vector<Knob> knobs_;
};

}  // namespace

std::vector<Knob> find_knobs(const kernels::KernelFile& kernel) {
  return KnobFinder(kernel).find();
}

}  // namespace grite::harness
