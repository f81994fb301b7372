#include "kernels/format/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <optional>
#include <utility>

#include "grite/base/error.h"
#include "kernels/format/element.h"
#include "kernels/format/tokens.h"

namespace grite::kernels {

// clang-format off
enum class Operation : std::uint8_t {
  number, name, choose, either, both, bit_or, bit_xor, bit_and, equal, unequal, less, greater, at_most,
  at_least, left, right, add, subtract, multiply, divide, remainder, min, max,
};
// clang-format on

struct ExpressionTerm {
  Operation op = Operation::number;
  std::array<std::size_t, 3> operands{};
  std::int64_t number = 0;
  std::string name;
  bool is_written = false;
};

namespace {

constexpr std::size_t kMostExpressionTokens = 1000;

// clang-format off
struct Infix {
  std::string_view token;
  int precedence;
  Operation op;
};

constexpr auto kInfixes = std::to_array<Infix>({
    {"||", 1, Operation::either}, {"or", 1, Operation::either}, {"&&", 2, Operation::both},
    {"and", 2, Operation::both}, {"|", 3, Operation::bit_or}, {"^", 4, Operation::bit_xor},
    {"&", 5, Operation::bit_and}, {"==", 6, Operation::equal}, {"!=", 6, Operation::unequal},
    {"<", 7, Operation::less}, {">", 7, Operation::greater}, {"<=", 7, Operation::at_most},
    {">=", 7, Operation::at_least}, {"<<", 8, Operation::left}, {">>", 8, Operation::right},
    {"+", 9, Operation::add}, {"-", 9, Operation::subtract}, {"*", 10, Operation::multiply},
    {"/", 10, Operation::divide}, {"%", 10, Operation::remainder}});

constexpr auto kOtherTypeSizes = std::to_array<std::pair<std::string_view, std::int64_t>>({
    {"char", 1}, {"bool", 1}, {"int8_t", 1}, {"short", 2}, {"unsigned short", 2}, {"int16_t", 2},
    {"uint16_t", 2}, {"half2", 4}, {"__half2", 4}, {"__nv_bfloat162", 4}, {"nv_bfloat162", 4}, {"size_t", 8},
    {"uint64_t", 8}, {"unsigned long", 8}, {"unsigned long long", 8}, {"float2", 8}, {"int2", 8}, {"uint2", 8},
    {"float3", 12}, {"int3", 12}, {"float4", 16}, {"int4", 16}, {"uint4", 16}, {"double2", 16}});

constexpr auto kIntegerWords = std::to_array<std::string_view>({
    "int", "unsigned", "signed", "long", "size_t", "int32_t", "uint32_t", "int64_t", "uint64_t", "uint"});
// clang-format on

/// Appends an expression's terms, each after its operands.
class TermParser {
 public:
  TermParser(std::string_view text, std::vector<ExpressionTerm>& terms)
      : text_(text), tokens_(tokenize(text)), terms_(terms) {
    for (std::size_t i = 1; i < tokens_.size(); ++i) {
      if (tokens_[i] == "::" && is_identifier(tokens_[i - 1])) tokens_[i - 1] = "::";
    }
    std::erase(tokens_, "::");
  }

  std::size_t whole() {
    if (tokens_.empty()) throw Error(Exit::bad_input, "an expression is missing");
    if (tokens_.size() > kMostExpressionTokens) {
      throw Error(Exit::bad_input, fmt::format("an expression has over {} tokens", kMostExpressionTokens));
    }
    const std::size_t root = conditional();
    if (at_ < tokens_.size()) fail(fmt::format("unexpected `{}`", peek()));
    return root;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(Exit::bad_input, fmt::format("{} in `{}`", cause, text_));
  }
  std::string_view peek() const { return at_ < tokens_.size() ? tokens_[at_] : std::string_view(); }
  bool take(std::string_view token) {
    if (peek() != token) return false;
    ++at_;
    return true;
  }
  void expect(std::string_view token) {
    if (!take(token)) fail(fmt::format("`{}` is missing", token));
  }
  bool take_integer_type() {
    const std::size_t start = at_;
    while (std::ranges::find(kIntegerWords, peek()) != kIntegerWords.end()) ++at_;
    return at_ > start;
  }
  std::size_t add(ExpressionTerm term) {
    terms_.push_back(std::move(term));
    return terms_.size() - 1;
  }

  std::size_t conditional() {
    const std::size_t condition = binary(1);
    if (!take("?")) return condition;
    const std::size_t yes = conditional();
    expect(":");
    return add({Operation::choose, {condition, yes, conditional()}});
  }

  std::size_t binary(int least) {
    std::size_t left = unary();
    while (true) {
      const auto* infix = std::ranges::find(kInfixes, peek(), &Infix::token);
      if (infix == kInfixes.end() || infix->precedence < least) return left;
      ++at_;
      left = add({infix->op, {left, binary(infix->precedence + 1)}});
    }
  }

  std::size_t unary() {
    if (take("+")) return unary();
    if (take("-")) return add({Operation::subtract, {add({}), unary()}});
    if (take("!")) return add({Operation::equal, {add({}), unary()}});
    if (take("~")) return add({Operation::bit_xor, {add({.number = -1}), unary()}});
    const std::size_t start = at_;
    if (take("(") && take_integer_type() && take(")")) return unary();
    at_ = start;
    return primary();
  }

  std::size_t primary() {
    if (take("static_cast") && !(take("<") && take_integer_type() && take(">"))) fail("a cast to no integer");
    if (take_integer_type() || peek() == "(") {
      expect("(");
      const std::size_t inner = conditional();
      expect(")");
      return inner;
    }
    if (take("sizeof")) return type_size();
    if (take("min")) return extreme(Operation::min);
    if (take("max")) return extreme(Operation::max);
    if (take("true")) return add({.number = 1});
    if (take("false")) return add({});
    if (peek().empty()) fail("an operand is missing");
    const std::string& token = tokens_[at_++];
    if (!is_identifier(token)) return add({.number = integer(token), .is_written = true});
    if (peek() == "(") fail(fmt::format("unknown function `{}`", token));
    return add({.op = Operation::name, .name = token});
  }

  std::size_t extreme(Operation op) {
    if (take("<") && take_integer_type()) expect(">");
    expect("(");
    std::size_t result = conditional();
    expect(",");
    result = add({op, {result, conditional()}});
    while (take(",")) result = add({op, {result, conditional()}});
    expect(")");
    return result;
  }

  std::size_t type_size() {
    expect("(");
    const std::size_t start = at_;
    while (is_identifier(peek())) ++at_;
    const std::string type = spell(std::span(tokens_).subspan(start, at_ - start));
    expect(")");
    if (const auto element = parse_element(type)) {
      return add({.number = static_cast<std::int64_t>(size_of(*element))});
    }
    for (const auto& [name, size] : kOtherTypeSizes) {
      if (name == type) return add({.number = size});
    }
    return add({.op = Operation::name, .name = "sizeof(" + type + ")"});
  }

  std::int64_t integer(const std::string& token) const {
    std::string digits = token;
    std::erase(digits, '\'');
    digits.erase(digits.find_last_not_of("uUlL") + 1);
    int base = digits.starts_with('0') ? 8 : 10;
    if (digits.starts_with("0x") || digits.starts_with("0X")) base = 16;
    if (digits.starts_with("0b") || digits.starts_with("0B")) base = 2;
    if (base == 16 || base == 2) digits.erase(0, 2);
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
    if (error != std::errc() || end != digits.data() + digits.size()) {
      fail(fmt::format("`{}` is no 64-bit integer", token));
    }
    return value;
  }

  std::string_view text_;
  Tokens tokens_;
  std::size_t at_ = 0;
  std::vector<ExpressionTerm>& terms_;
};

/// Nothing where the result is undefined.
std::optional<std::int64_t> apply_operator(Operation op, std::int64_t a, std::int64_t b) {
  std::int64_t result = 0;
  bool fails = false;
  const bool indivisible = b == 0 || (b == -1 && a == std::numeric_limits<std::int64_t>::min());
  const bool unshiftable = b < 0 || b > 62;
  switch (op) {
    case Operation::bit_or:
      return a | b;
    case Operation::bit_xor:
      return a ^ b;
    case Operation::bit_and:
      return a & b;
    case Operation::equal:
      return a == b;
    case Operation::unequal:
      return a != b;
    case Operation::less:
      return a < b;
    case Operation::greater:
      return a > b;
    case Operation::at_most:
      return a <= b;
    case Operation::at_least:
      return a >= b;
    case Operation::min:
      return std::min(a, b);
    case Operation::max:
      return std::max(a, b);
    case Operation::right:
      return unshiftable ? std::nullopt : std::optional(a >> b);
    case Operation::divide:
      return indivisible ? std::nullopt : std::optional(a / b);
    case Operation::remainder:
      return indivisible ? std::nullopt : std::optional(a % b);
    case Operation::left:
      fails = unshiftable || __builtin_mul_overflow(a, std::int64_t{1} << b, &result);
      break;
    case Operation::add:
      fails = __builtin_add_overflow(a, b, &result);
      break;
    case Operation::subtract:
      fails = __builtin_sub_overflow(a, b, &result);
      break;
    default:
      fails = __builtin_mul_overflow(a, b, &result);
  }
  return fails ? std::nullopt : std::optional(result);
}

}  // namespace

struct Expression::Tree {
  std::string text;
  std::vector<ExpressionTerm> terms;
  std::size_t root = 0;

  std::int64_t value(std::size_t index, const Bindings& bindings) const {
    const ExpressionTerm& term = terms[index];
    const auto operand = [&](std::size_t i) { return value(term.operands[i], bindings); };
    switch (term.op) {
      case Operation::number:
        return term.number;
      case Operation::choose:
        return operand(operand(0) != 0 ? 1 : 2);
      case Operation::either:
        return operand(0) != 0 || operand(1) != 0 ? 1 : 0;
      case Operation::both:
        return operand(0) != 0 && operand(1) != 0 ? 1 : 0;
      case Operation::name:
        if (const auto found = bindings.find(term.name); found != bindings.end()) return found->second;
        throw Error(Exit::bad_input, fmt::format("unknown name `{}` in `{}`", term.name, text));
      default:
        break;
    }
    const std::int64_t left = operand(0);
    const std::int64_t right = operand(1);
    if (const auto result = apply_operator(term.op, left, right)) return *result;
    throw Error(Exit::bad_input, fmt::format("`{}` {}", text, right == 0 ? "divides by zero" : "overflows"));
  }
};

Expression::Expression() : Expression("1") {}

Expression::Expression(std::string_view text) {
  auto tree = std::make_shared<Tree>();
  tree->text = text;
  tree->root = TermParser(text, tree->terms).whole();
  tree_ = std::move(tree);
}

std::int64_t Expression::evaluate(const Bindings& bindings) const {
  return tree_->value(tree_->root, bindings);
}

std::optional<std::int64_t> Expression::try_evaluate(const Bindings& bindings) const {
  try {
    return evaluate(bindings);
  } catch (const Error&) {
    return std::nullopt;
  }
}

const std::string& Expression::text() const {
  return tree_->text;
}

std::vector<std::string> Expression::names() const {
  std::vector<std::string> found;
  for (const ExpressionTerm& term : tree_->terms) {
    if (term.op == Operation::name && std::ranges::count(found, term.name) == 0) found.push_back(term.name);
  }
  return found;
}

std::vector<std::int64_t> Expression::literals() const {
  std::vector<std::int64_t> found;
  for (const ExpressionTerm& term : tree_->terms) {
    if (term.is_written) found.push_back(term.number);
  }
  return found;
}

}  // namespace grite::kernels
