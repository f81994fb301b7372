#include "kernels/format/macros.h"

#include <algorithm>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "kernels/format/expression.h"

namespace grite::kernels {
namespace {

constexpr std::size_t kMostExpansionSteps = 4000;

/// A long token counts as several, so that the limit bounds memory too.
std::size_t steps_for(const Tokens& tokens) {
  constexpr std::size_t kBytesAStep = 64;
  std::size_t steps = 0;
  for (const std::string& token : tokens) steps += 1 + (token.size() / kBytesAStep);
  return steps;
}

Tokens substitute(const Tokens& body, const Tokens& parameters, const std::vector<Tokens>& arguments) {
  Tokens result;
  std::size_t steps = 0;
  for (const std::string& token : body) {
    const auto index = static_cast<std::size_t>(std::ranges::find(parameters, token) - parameters.begin());
    if (index < std::min(parameters.size(), arguments.size()) && steps <= kMostExpansionSteps) {
      steps += steps_for(arguments[index]);
      result.insert(result.end(), arguments[index].begin(), arguments[index].end());
    } else {
      result.push_back(token);
    }
  }
  return result;
}

}  // namespace

void Macros::define(std::string_view text) {
  text = trim(text);
  const Tokens tokens = tokenize(text);
  if (tokens.empty()) return;
  Macro macro;
  auto body = tokens.begin() + 1;
  if (text.substr(tokens[0].size()).starts_with('(')) {
    const auto close = std::ranges::find(tokens, ")");
    if (close == tokens.end()) return;
    macro.parameters = Tokens(body + 1, close);
    std::erase(*macro.parameters, ",");
    body = close + 1;
  }
  macro.body.assign(body, tokens.end());
  by_name[tokens[0]] = std::move(macro);
}

Tokens Macros::expand(const Tokens& tokens) const {
  Expansion expansion;
  return expand(tokens, expansion);
}

Tokens Macros::expand(const Tokens& tokens, Expansion& expansion) const {
  expansion.steps += steps_for(tokens);
  if (expansion.steps > kMostExpansionSteps) throw Error(Exit::bad_input, "the expression is too long");
  Tokens result;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const auto found = by_name.find(tokens[i]);
    const bool is_called = i + 1 < tokens.size() && tokens[i + 1] == "(";
    if (found == by_name.end() || expansion.open.contains(tokens[i]) ||
        (found->second.parameters && !is_called)) {
      result.push_back(tokens[i]);
      continue;
    }
    const Macro& macro = found->second;
    Tokens body = macro.body;
    if (macro.parameters) {
      const std::size_t close = closing_bracket(tokens, i + 1);
      std::vector<Tokens> arguments = split_at_commas(std::span(tokens).subspan(i + 2, close - i - 2));
      for (Tokens& argument : arguments) argument = expand(argument, expansion);
      body = substitute(body, *macro.parameters, arguments);
      i = close;
    }
    expansion.open.insert(found->first);
    body = expand(body, expansion);
    expansion.open.erase(found->first);
    result.insert(result.end(), body.begin(), body.end());
  }
  return result;
}

bool Macros::holds(const Tokens& condition) const {
  Tokens tokens;
  for (std::size_t i = 0; i < condition.size(); ++i) {
    if (condition[i] != "defined" || i + 1 == condition.size()) {
      tokens.push_back(condition[i]);
      continue;
    }
    const bool bracketed = condition[i + 1] == "(" && i + 2 < condition.size();
    tokens.emplace_back(by_name.contains(condition[i + (bracketed ? 2 : 1)]) ? "1" : "0");
    i += bracketed ? 3 : 1;
  }
  try {
    const Expression expression(spell(expand(tokens)));
    Bindings undefined;
    for (const std::string& name : expression.names()) undefined[name] = 0;
    return expression.evaluate(undefined) != 0;
  } catch (const Error&) {
    return false;
  }
}

std::string_view macro_name(std::string_view define) {
  return define.substr(0, define.find_first_of("=("));
}

std::string macro_definition(std::string define) {
  const std::size_t equals = define.find('=');
  return equals == std::string::npos ? define + " 1" : define.replace(equals, 1, " ");
}

std::string define_directives(std::span<const std::string> defines) {
  std::string text;
  for (const std::string& define : defines) text += "#define " + macro_definition(define) + '\n';
  return text;
}

}  // namespace grite::kernels
