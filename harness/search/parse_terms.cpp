#include <algorithm>
#include <utility>

#include "harness/search/parser.h"

namespace grite::harness::editing {
namespace {

constexpr std::string_view kQualifiers =
    "const constexpr static extern volatile inline register typename struct __restrict__ __restrict "
    "__shared__ __device__ __global__ __host__ __constant__ __forceinline__ __noinline__ __inline__ \"C\"";
constexpr std::string_view kIntegerWords = "int unsigned signed long short char";

ValueType result_of(std::string_view op, const ValueType& left, const ValueType& right) {
  if (among(op, "|| && == != < <= > >=")) return {Sort::truth};
  if (left.rank > 0 || binding_of(op) == kAssigning) return left;
  if (right.rank > 0) return right;
  return left.is(Sort::real) || right.is(Sort::unknown) || right.is(Sort::integer) ? left : right;
}

}  // namespace

bool Parser::take(std::string_view word) {
  if (peek() != word) return false;
  ++at_;
  return true;
}

void Parser::expect(std::string_view word) {
  if (!take(word)) throw Puzzle();
}

std::size_t Parser::closer(std::size_t open) const {
  int depth = 0;
  for (std::size_t i = open; i < code_.tokens.size(); ++i) {
    depth +=
        static_cast<int>(among(code_.word(i), "( [ {")) - static_cast<int>(among(code_.word(i), ") ] }"));
    if (depth == 0) return i;
  }
  return code_.tokens.size() - 1;
}

std::optional<std::size_t> Parser::after_angles(std::size_t open) const {
  if (code_.word(open) != "<") return std::nullopt;
  int depth = 0;
  for (std::size_t i = open; i < code_.tokens.size(); ++i) {
    const std::string_view word = code_.word(i);
    if (among(word, "; { } ) && || ? @end")) break;
    if (word == "(") i = closer(i);
    if (word == "<") ++depth;
    if (among(word, "> >>")) depth -= static_cast<int>(word.size());
    if (depth <= 0) return i + 1;
  }
  return std::nullopt;
}

ValueType Parser::type_named(std::string_view name) const {
  if (const auto alias = aliases_.find(name); alias != aliases_.end()) return alias->second;
  if (among(name, "float double")) return {Sort::real, 0, name};
  if (among(name, "scalar_t half __half __nv_bfloat16 nv_bfloat16")) return {Sort::narrow, 0, name};
  if (name == "bool") return {Sort::truth, 0, name};
  if (among(name, kIntegerWords) || among(name, "size_t ptrdiff_t uint") ||
      (name.ends_with("_t") && name.find("int") != std::string_view::npos))
    return {Sort::integer, 0, name};
  if (among(name, "float2 float3 float4 double2 int2 int4 uint2 uint4 half2 __half2 __nv_bfloat162"))
    return {Sort::record, 0, name};
  return {Sort::unknown, 0, name};
}

std::optional<Variable> Parser::type() {
  const std::size_t start = at_;
  Variable result;
  bool is_named = false;
  while (true) {
    const std::string_view word = peek();
    if (among(word, "__align__ alignas __launch_bounds__ __attribute__")) {
      at_ = closer(at_ + 1) + 1;
    } else if (among(word, kQualifiers)) {
      result.is_const |= word.starts_with("const") || word == "__constant__";
      result.is_fixed |= word == "constexpr";
      result.is_shared |= word == "__shared__";
      ++at_;
    } else if (is_named && among(word, "* &")) {
      result.type.rank += static_cast<int>(word == "*");
      ++at_;
    } else if (is_name(word) && (!is_named || among(word, kIntegerWords))) {
      if (code_.find(word, at_) != nullptr || among(word, "return else sizeof using namespace typedef"))
        break;
      while (peek(1) == "::") at_ += 2;
      result.type = type_named(peek());
      result.type_token = at_;
      at_ = after_angles(at_ + 1).value_or(at_ + 1);
      is_named = true;
    } else {
      break;
    }
  }
  if (is_named) return result;
  at_ = start;
  return std::nullopt;
}

Term* Parser::make(Form form, std::size_t first, std::size_t pivot, const std::vector<Term*>& parts,
                   ValueType type) {
  if (at_ > code_.tokens.size()) throw Puzzle();
  Term& made = code_.terms.emplace_back(Term{.form = form,
                                             .first = first,
                                             .last = at_ - 1,
                                             .pivot = pivot,
                                             .type = type,
                                             .parts = {parts.begin(), parts.end()},
                                             .statement = open_.back(),
                                             .must_be_fixed = in_fixed_});
  for (Term* part : parts) part->parent = &made;
  return &made;
}

Term* Parser::term(int least_binding) {
  const Nesting nesting(depth_);
  Term* left = prefixed();
  for (int binding = binding_of(peek()); binding >= least_binding; binding = binding_of(peek())) {
    const std::size_t pivot = at_++;
    if (binding == kChoosing) {
      Term* yes = term();
      expect(":");
      Term* no = term();
      left = make(Form::choice, left->first, pivot, {left, yes, no}, result_of("?", yes->type, no->type));
    } else {
      Term* right = term(binding == kAssigning ? binding : binding + 1);
      left = make(binding == kAssigning ? Form::assignment : Form::binary, left->first, pivot, {left, right},
                  result_of(code_.word(pivot), left->type, right->type));
    }
  }
  return left;
}

Term* Parser::fixed_term(int least_binding) {
  const bool before = std::exchange(in_fixed_, true);
  Term* result = term(least_binding);
  in_fixed_ = before;
  return result;
}

Term* Parser::prefixed() {
  const Nesting nesting(depth_);
  const std::size_t first = at_;
  if (const std::string_view op = peek(); among(op, "- + ! ~ * & ++ --")) {
    ++at_;
    Term* operand = prefixed();
    ValueType result = op == "!" ? ValueType{Sort::truth} : operand->type;
    result.rank = std::max(0, result.rank + static_cast<int>(op == "&") - static_cast<int>(op == "*"));
    return make(Form::prefix, first, first, {operand}, result);
  }
  if (take("(")) {
    const auto target = type();
    if (target && (target->type.sort != Sort::unknown || target->type.rank > 0) && take(")"))
      return make(Form::cast, first, target->type_token, {prefixed()}, target->type);
    at_ = first;
  }
  return suffixed(primary());
}

Term* Parser::suffixed(Term* base) {
  while (true) {
    const std::size_t pivot = at_;
    ValueType result = base->type;
    if (take("[")) {
      Term* index = term();
      expect("]");
      result.rank = std::max(0, result.rank - 1);
      base = make(Form::subscript, base->first, pivot, {base, index}, result);
    } else if (take("++") || take("--")) {
      base = make(Form::postfix, base->first, pivot, {base}, result);
    } else if (take(".") || take("->")) {
      const auto field = std::ranges::find(code_.fields, peek(), &Variable::name);
      ++at_;
      if (peek() == "(") {
        base = call(base->first, pivot + 1);
        continue;
      }
      const Sort lane = result.name.starts_with("float")                     ? Sort::real
                        : among(result.name, "half2 __half2 __nv_bfloat162") ? Sort::narrow
                                                                             : result.sort;
      base = make(Form::member, base->first, pivot + 1, {base},
                  field != code_.fields.end() ? field->type : ValueType{lane});
    } else {
      return base;
    }
  }
}

std::vector<Term*> Parser::list(std::string_view close) {
  std::vector<Term*> items;
  while (!take(close)) {
    items.push_back(term());
    if (peek() != close) expect(",");
  }
  return items;
}

Term* Parser::call(std::size_t first, std::size_t callee) {
  const std::string_view name = code_.word(callee);
  expect("(");
  const std::vector<Term*> arguments = list(")");
  if (const ValueType target = type_named(name); target.sort != Sort::unknown && arguments.size() == 1)
    return make(Form::cast, first, callee, arguments, target);
  ValueType result{Sort::integer};
  if (const auto known = std::ranges::find(code_.functions, name, &Variable::name);
      known != code_.functions.end()) {
    result = known->type;
  } else if (name.starts_with("make_") || name == "dim3") {
    result = {Sort::record, 0, name.substr(name.find('_') + 1)};
  } else if (name.find("2half") != std::string_view::npos || name.find("2bf") != std::string_view::npos) {
    result = {Sort::narrow};
  } else if (name.ends_with("f") || name.ends_with("2float")) {
    result = {Sort::real};
  } else if (!arguments.empty()) {
    result = arguments[name.ends_with("_sync") && arguments.size() > 1 ? 1 : 0]->type;
    if (name == "__ldg" || name.starts_with("atomic")) result.rank = 0;
  }
  return make(Form::call, first, callee, arguments, result);
}

Term* Parser::named() {
  const std::size_t first = at_;
  while (peek(1) == "::") at_ += 2;
  const std::size_t pivot = at_++;
  const std::string_view name = code_.word(pivot);
  if (among(name, "threadIdx blockIdx blockDim gridDim") && take(".")) {
    ++at_;
    return make(Form::coordinate, first, first, {}, {Sort::integer});
  }
  if (name == "sizeof") {
    at_ = closer(at_) + 1;
    return make(Form::other, first, pivot, {}, {Sort::integer});
  }
  const Variable* variable = code_.find(name, pivot);
  if (const auto after = after_angles(at_); after && variable == nullptr && code_.word(*after) == "(") {
    ++at_;
    const auto target = name.ends_with("_cast") ? type() : std::nullopt;
    at_ = *after;
    if (target && take("(")) return make(Form::cast, first, target->type_token, list(")"), target->type);
  }
  if (peek() == "(") return call(first, pivot);
  if (take("{")) return make(Form::other, first, pivot, list("}"), type_named(name));
  if (among(name, "INFINITY FLT_MAX FLT_MIN FLT_EPSILON NAN"))
    return make(Form::number, first, pivot, {}, {Sort::real});
  const ValueType unknown{name == "warpSize" ? Sort::integer : Sort::unknown};
  Term* made = make(Form::name, first, pivot, {}, variable != nullptr ? variable->type : unknown);
  made->variable = variable;
  return made;
}

Term* Parser::primary() {
  const std::size_t first = at_;
  if (is_name(peek())) return named();
  if (is_number(peek())) {
    const Sort sort = is_real_number(peek()) ? Sort::real : Sort::integer;
    ++at_;
    return make(Form::number, first, first, {}, {sort});
  }
  if (take("(")) {
    Term* inner = term();
    expect(")");
    return make(Form::group, first, first, {inner}, inner->type);
  }
  if (take("{")) return make(Form::other, first, first, list("}"), {});
  if (peek() != "[") throw Puzzle();
  at_ = closer(at_) + 1;
  if (peek() == "(") parameters(closer(at_), closer(closer(at_) + 1), false);
  block();
  return make(Form::other, first, first, {}, {});
}

}  // namespace grite::harness::editing
