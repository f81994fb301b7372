#include "kernels/draft/variables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace grite::kernels::drafting {
namespace {

constexpr int kDeepestCall = 6;
constexpr std::size_t kLongestValue = 400;

bool is_number_type(std::string_view word) {
  return is_one_of(word,
                   {"int", "unsigned", "signed", "long", "short", "size_t", "int32_t", "uint32_t", "int64_t",
                    "uint64_t", "uint", "ptrdiff_t", "float", "double", "const", "std", "::"});
}

bool is_number_cast(Phrase type) {
  return !type.empty() && std::ranges::all_of(type, is_number_type);
}

Tokens filled(std::string_view pattern, Phrase a, Phrase b) {
  return substituted(tokenize(pattern), [&](const std::string& token) -> std::optional<Tokens> {
    if (token != "a" && token != "b") return std::nullopt;
    return tokens_of(token == "a" ? a : b);
  });
}

Tokens as_call(const std::string& name, const std::vector<Tokens>& arguments) {
  Tokens call = {name, "("};
  for (const Tokens& argument : arguments) {
    if (call.size() > 2) call.emplace_back(",");
    call.insert(call.end(), argument.begin(), argument.end());
  }
  call.emplace_back(")");
  return call;
}

/// `ceil(n / 256.0)`
std::optional<Tokens> rounded_up(Phrase argument) {
  Tokens quotient = tokens_of(unwrapped(argument));
  for (std::string& token : quotient) {
    const std::size_t point = token.find('.');
    if (!is_symbol(token) && point != std::string::npos && point > 0 &&
        token.find_first_not_of("0f", point + 1) == std::string::npos)
      token.erase(point);
  }
  const std::size_t slash = find_outside(quotient, "/");
  if (slash == quotient.size()) return std::nullopt;
  return filled("(a + b - 1) / b", Phrase(quotient).first(slash), Phrase(quotient).subspan(slash + 1));
}

bool is_arithmetic(Phrase value) {
  return value.size() <= kLongestValue && std::ranges::none_of(value, [](const std::string& token) {
           return is_one_of(token, {"new", "{", "[", "=", "nullptr", "NULL"}) || token.starts_with('"');
         });
}

}  // namespace

bool is_symbol(std::string_view token) {
  return is_identifier(token.substr(0, 1)) && !is_number_type(token) && !token.starts_with("sizeof") &&
         !is_one_of(token, {"min", "max", "dim3", "true", "false", "nullptr", "NULL", "scalar_t"});
}

std::string symbol_name(std::string_view symbol) {
  return std::string(symbol.substr(0, symbol.find('=')));
}

std::string symbol_constant(std::string_view symbol) {
  const std::size_t equals = symbol.find('=');
  return equals == std::string_view::npos ? "" : std::string(symbol.substr(equals + 1));
}

std::vector<Tokens> axes_of(Phrase extent) {
  extent = unwrapped(extent);
  if (token_at(extent, 0) == "dim3") return items_of(inside(extent, 1));
  return {tokens_of(extent)};
}

Tokens plain_type(Phrase type) {
  Tokens plain = tokens_of(type);
  std::erase_if(plain, [](const std::string& word) {
    return is_one_of(word, {"const", "volatile", "*", "&", "std", "::"}) || word.starts_with("__restrict");
  });
  return plain;
}

Variables Variables::nested() const {
  Variables inner(*program_);
  inner.depth_ = depth_ + 1;
  return inner;
}

Variables Variables::enter() const {
  Variables block = *this;
  block.declared_.clear();
  return block;
}

void Variables::leave(const Variables& block) {
  for (const auto& [name, value] : block.values_) {
    if (!has_token(block.declared_, name)) values_[name] = value;
  }
}

Tokens Variables::resolve(Phrase phrase) const {
  if (phrase.size() > kLongestValue || depth_ > kDeepestCall)
    return {written(phrase.first(phrase.empty() ? 0 : 1))};
  Tokens frame;
  std::map<std::string, Tokens> operands;
  for (std::size_t i = 0; i < phrase.size(); ++i) {
    if (phrase[i] == "(" && is_number_cast(inside(phrase, i))) {
      i = closing_bracket(phrase, i);
    } else if (is_identifier(phrase[i]) || phrase[i] == "(" || phrase[i] == "{") {
      frame.push_back(fmt::format("#{}", i));
      operands[frame.back()] = operand(phrase, i);
    } else if (phrase[i] != "::") {
      frame.push_back(phrase[i]);
    }
  }
  Tokens value = substituted(frame, [&](const std::string& token) {
    return operands.contains(token) ? std::optional(operands.at(token)) : std::nullopt;
  });
  return value.size() > kLongestValue ? Tokens{"a_long_expression"} : value;
}

Tokens Variables::operand(Phrase phrase, std::size_t& at) const {
  if (!is_identifier(phrase[at])) {
    const Tokens inner = resolve(inside(phrase, at));
    const bool is_list = phrase[at] == "{";
    at = closing_bracket(phrase, at);
    return is_list ? as_call("dim3", items_of(inner)) : inner;
  }
  if (is_one_of(token_at(phrase, at + 1), {".", "["}) ||
      (token_at(phrase, at + 1) == "-" && token_at(phrase, at + 2) == ">"))
    return member(phrase, at);

  const std::size_t start = at;
  const std::string& name = phrase[at];
  const bool is_value = values_.contains(name) || program_->constants.contains(name);
  Tokens generics;
  if (token_at(phrase, at + 1) == "<" && !is_value) {
    const std::size_t close = closing_angle(phrase, at + 1);
    if (is_one_of(token_at(phrase, close + 1), {"(", "::"}))
      generics = inside_angles(phrase, std::exchange(at, close) + 1);
  }
  if (token_at(phrase, at + 1) == "::" && at + 2 < phrase.size()) {
    const Phrase type = phrase.subspan(start, at + 1 - start);
    at += 2;
    if (auto constant = class_constant(type, phrase[at])) return *constant;
    return operand(phrase, at);
  }
  if (token_at(phrase, at + 1) == "(" || (name == "dim3" && token_at(phrase, at + 1) == "{")) {
    const Phrase arguments = inside(phrase, at + 1);
    at = closing_bracket(phrase, at + 1);
    return call(name, generics, arguments);
  }
  if (values_.contains(name)) return values_.at(name);
  const auto alias = program_->aliases.find(name);
  return alias == program_->aliases.end() ? Tokens{name} : nested().resolve(alias->second);
}

Tokens Variables::member(Phrase phrase, std::size_t& at) const {
  const std::size_t start = at;
  for (bool more = true; more;) {
    const std::string_view next = token_at(phrase, at + 1);
    const bool is_arrow = next == "-" && token_at(phrase, at + 2) == ">";
    more = is_arrow || is_one_of(next, {".", "[", "("});
    if (next == "[" || next == "(") at = closing_bracket(phrase, at + 1);
    if (is_arrow || next == ".") at += is_arrow ? 3 : 2;
    if (more && token_at(phrase, at + 1) == "<" && token_at(phrase, closing_angle(phrase, at + 1) + 1) == "(")
      at = closing_angle(phrase, at + 1);
  }
  const Phrase chain = phrase.subspan(start, std::min(at + 1, phrase.size()) - start);
  const std::size_t axis = std::string_view("xyz").find(chain.back());
  if (chain.size() != 3 || axis > 2 || !values_.contains(chain[0])) {
    std::string symbol = fmt::to_string(fmt::join(chain, ""));
    std::erase(symbol, '=');
    return {symbol};
  }
  const std::vector<Tokens> axes = axes_of(values_.at(chain[0]));
  return axis < axes.size() ? axes[axis] : Tokens{"1"};
}

Tokens Variables::call(const std::string& name, Phrase generics, Phrase arguments) const {
  if (name == "sizeof") return {fmt::format("sizeof({})", written(plain_type(resolve(arguments))))};
  if (name.ends_with("_cast") || is_number_type(name)) return resolve(arguments);
  std::vector<Tokens> values = items_of(arguments);
  for (Tokens& value : values) value = resolve(value);
  if (name == "dim3") return as_call(name, values);
  if (const Routine* helper = program_->find(name, false, values.size())) {
    if (auto result = result_of(*helper, generics, values)) return *result;
  }
  const std::string letters = fmt::to_string(fmt::join(words_in(name), ""));
  if (is_one_of(letters, {"min", "max"})) return as_call(letters, values);
  if (values.size() == 2 &&
      is_one_of(letters, {"ceildiv", "cdiv", "divup", "idivup", "divceil", "divroundup"}))
    return filled("(a + b - 1) / b", values[0], values[1]);
  if (values.size() == 1 && is_one_of(name, {"ceil", "ceilf"})) {
    if (auto result = rounded_up(values[0])) return *result;
  }
  return {fmt::format("{}()", name)};
}

std::optional<Tokens> Variables::result_of(const Routine& helper, Phrase generics,
                                           const std::vector<Tokens>& arguments) const {
  Variables inner = nested();
  const std::vector<Tokens> given = items_of(generics, true);
  for (std::size_t i = 0; i < helper.generics.size(); ++i)
    inner.bind(helper.generics[i].name, i < given.size() ? resolve(given[i]) : Tokens{"int"});
  for (std::size_t i = 0; i < helper.formals.size(); ++i)
    inner.bind(helper.formals[i].name, i < arguments.size() ? arguments[i] : helper.formals[i].preset);
  for (Phrase rest = helper.body; !rest.empty() && depth_ < kDeepestCall;) {
    const Phrase statement = rest.first(find_outside(rest, ";"));
    if (token_at(statement, 0) == "return") return inner.resolve(statement.subspan(1));
    if (!inner.follow(statement) && !has_word(token_at(statement, 0), {"assert"})) break;
    rest = rest.subspan(std::min(statement.size() + 1, rest.size()));
  }
  return std::nullopt;
}

std::optional<Tokens> Variables::class_constant(Phrase type, const std::string& name) const {
  if (const auto alias = program_->aliases.find(type[0]); alias != program_->aliases.end())
    type = alias->second;
  const auto record = program_->records.find(std::string(token_at(type, 0)));
  if (record == program_->records.end() || !record->second.constants.contains(name)) return std::nullopt;
  Variables inner = nested();
  const std::vector<Tokens> given = items_of(inside_angles(type, 1), true);
  for (std::size_t i = 0; i < std::min(given.size(), record->second.generics.size()); ++i)
    inner.bind(record->second.generics[i].name, resolve(given[i]));
  return inner.resolve(record->second.constants.at(name));
}

void Variables::assign(const std::string& name, Phrase value) {
  const Phrase bare = unwrapped(value);
  const bool is_reading = bare.size() == 1 && is_symbol(bare[0]) && !is_identifier(symbol_name(bare[0]));
  if (value.empty() || is_reading || !is_arithmetic(value)) {
    values_[name] = {name};
  } else if (const auto number = integer_value(value, {});
             number && depth_ == 0 && !has_token(value, "true") && !has_token(value, "false")) {
    values_[name] = {fmt::format("{}={}", name, *number)};
  } else {
    values_[name] = tokens_of(bare);
  }
}

bool Variables::declare(Phrase statement) {
  std::size_t name = 0;
  while (is_identifier(token_at(statement, name + 1)) || token_at(statement, name + 1) == "::") ++name;
  if (name == 0 || statement[name - 1] == "::" || is_one_of(statement[0], {"return", "delete", "throw"}))
    return false;
  const bool is_extent = has_token(statement.first(name), "dim3");
  for (const Tokens& item : items_of(statement.subspan(name))) {
    if (!is_identifier(token_at(item, 0))) continue;
    Tokens value = resolve(token_at(item, 1) == "=" ? Phrase(item).subspan(2) : inside(item, 1));
    if (is_extent && token_at(value, 0) != "dim3") value = as_call("dim3", items_of(value));
    if (statement[0] == "using") {
      bind(item[0], value);
    } else {
      assign(item[0], token_at(item, 1) == "[" ? Tokens() : value);
    }
    declared_.push_back(item[0]);
  }
  return true;
}

bool Variables::follow(Phrase statement) {
  if (!is_identifier(token_at(statement, 0))) return false;
  const std::string& name = statement[0];
  if (token_at(statement, 1) == "=") {
    assign(name, resolve(statement.subspan(2)));
  } else if (token_at(statement, 2) == "=" && is_one_of(statement[1], {"+", "-", "*", "/", "<<", ">>"})) {
    assign(name,
           filled("a " + statement[1] + " b", resolve(statement.first(1)), resolve(statement.subspan(3))));
  } else if (token_at(statement, 3) == "=" && statement[1] == "." &&
             is_one_of(statement[2], {"x", "y", "z"})) {
    std::vector<Tokens> axes = axes_of(values_.contains(name) ? values_.at(name) : Tokens{"1"});
    const auto axis = static_cast<std::size_t>(statement[2][0] - 'x');
    axes.resize(std::max(axes.size(), axis + 1), {"1"});
    axes[axis] = resolve(statement.subspan(4));
    values_[name] = as_call("dim3", axes);
  } else {
    return declare(statement);
  }
  return true;
}

}  // namespace grite::kernels::drafting
