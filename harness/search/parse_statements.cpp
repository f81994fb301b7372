#include <algorithm>
#include <utility>

#include "harness/search/parser.h"

namespace grite::harness::editing {

Statement& Parser::open(Role role) {
  Statement& opened = code_.statements.emplace_back(Statement{.role = role, .first = at_, .last = at_});
  if (!open_.empty()) {
    opened.parent = open_.back();
    open_.back()->children.push_back(&opened);
  }
  open_.push_back(&opened);
  return opened;
}

void Parser::close(Statement& statement) {
  at_ = std::min(at_, code_.tokens.size());
  statement.last = std::max(statement.first, at_ - 1);
  open_.erase(std::ranges::find(open_, &statement), open_.end());
}

template <class Body>
void Parser::attempt(Role role, const Body& body) {
  Statement& opened = open(role);
  try {
    body(opened);
  } catch (const Puzzle&) {
    const bool is_marked = role == Role::launch || role == Role::macro;
    opened.role = is_marked ? role : Role::other;
    in_fixed_ = false;
    at_ = std::max(at_, opened.first + 1);
    while (at_ < code_.tokens.size() && !among(peek(), is_marked ? kEndMarker : "; { }")) ++at_;
    if (among(peek(), "; @end")) ++at_;
  }
  close(opened);
}

void Parser::end_scope(std::size_t first_variable) {
  for (std::size_t i = first_variable; i < code_.variables.size(); ++i)
    code_.variables[i].to = std::min(code_.variables[i].to, at_ - 1);
}

bool Parser::declaration() {
  const std::size_t start = at_;
  std::optional<Variable> declared = type();
  if (!declared || !is_name(peek()) || !among(peek(1), "= ; , [ { (")) {
    at_ = start;
    return false;
  }
  open_.back()->role = Role::declaration;
  do {
    Variable variable = *declared;
    variable.name = peek();
    ++at_;
    for (; take("["); ++variable.type.rank) {
      if (peek() != "]") fixed_term(kAssigning);
      expect("]");
    }
    if (take("=") || among(peek(), "{ (")) {
      const bool is_global = open_.size() == 1;
      variable.is_fixed |= is_global && variable.is_const;
      variable.value = variable.is_fixed ? fixed_term(kAssigning) : term();
      if (variable.type.name == "auto") variable.type = variable.value->type;
    }
    variable.from = at_;
    variable.to = code_.tokens.size();
    variable.declaration = open_.back();
    code_.variables.push_back(variable);
  } while (take(","));
  expect(";");
  return true;
}

void Parser::control(Statement& statement) {
  const std::size_t outer = code_.variables.size();
  const std::string_view keyword = peek();
  statement.role = keyword == "if" ? Role::branch : Role::loop;
  ++at_;
  if (keyword == "do") {
    this->statement();
    expect("while");
  }
  take("constexpr");
  expect("(");
  if (keyword == "for") this->statement();
  if (peek() != ";") statement.term = term();
  if (keyword == "for") expect(";");
  list(")");
  this->statement();
  if (keyword == "if" && take("else")) this->statement();
  end_scope(outer);
}

void Parser::block(std::string_view function, bool returns_void) {
  const Nesting nesting(depth_);
  if (peek() != "{") throw Puzzle();
  const std::size_t outer = code_.variables.size();
  Statement& opened = open(Role::block);
  opened.function = function;
  opened.returns_void = returns_void;
  ++at_;
  while (at_ < code_.tokens.size() && !take("}")) statement();
  close(opened);
  end_scope(outer);
}

void Parser::statement() {
  const Nesting nesting(depth_);
  if (at_ >= code_.tokens.size()) throw Puzzle();
  if (peek() == "{") return block();
  if (peek() == kLaunchMarker) return launch();
  if (peek() == kDefineMarker) return macro();
  attempt(Role::action, [&](Statement& opened) {
    if (among(peek(), "if for while do")) return control(opened);
    if (take("return") || take("break") || take("continue")) {
      opened.role = Role::exit;
    } else if (declaration()) {
      return;
    }
    if (peek() != ";") opened.term = term();
    list(";");
  });
}

void Parser::parameters(std::size_t last, std::size_t scope_end, bool are_fixed) {
  for (++at_; at_ < last; ++at_) {
    if (among(peek(), "typename class") && are_fixed) {
      aliases_[peek(1)] = {Sort::narrow, 0, peek(1)};
    } else if (std::optional<Variable> declared = type(); declared && is_name(peek())) {
      declared->name = peek();
      declared->type.rank += static_cast<int>(peek(1) == "[");
      declared->from = last;
      declared->to = scope_end;
      declared->is_parameter = true;
      declared->is_const |= are_fixed;
      declared->is_fixed = are_fixed;
      code_.variables.push_back(*declared);
    }
    while (at_ < last && peek() != ",") ++at_;
  }
  at_ = last + 1;
}

bool Parser::function() {
  const std::size_t start = at_;
  std::optional<Variable> result = type();
  if (result && is_name(peek()) && peek(1) == "(") {
    const std::size_t last = closer(at_ + 1);
    const std::size_t body = last + (among(code_.word(last + 1), "const noexcept") ? 2 : 1);
    if (code_.word(body) == "{") {
      result->name = peek();
      result->from = ++at_;
      result->to = last;
      code_.functions.push_back(*result);
      parameters(last, closer(body), false);
      at_ = body;
      block(result->name, result->type.name == "void");
      return true;
    }
  }
  at_ = start;
  return false;
}

void Parser::launch() {
  const std::size_t outer = code_.variables.size();
  attempt(Role::launch, [&](Statement& opened) {
    for (const std::string_view dim : dims_) {
      code_.variables.push_back(
          {.name = dim, .type = {Sort::integer}, .from = at_, .to = code_.tokens.size(), .is_const = true});
    }
    while (!among(peek(), "<<< @end") && at_ < code_.tokens.size()) {
      if (is_number(peek())) {
        fixed_term(kWhole);
      } else {
        ++at_;
      }
    }
    expect("<<<");
    list(">>>");
    const std::size_t first = at_;
    expect("(");
    opened.term = make(Form::call, first, first, list(")"), {});
    expect(kEndMarker);
  });
  end_scope(outer);
}

void Parser::macro() {
  attempt(Role::macro, [&](Statement& opened) {
    const std::size_t name = at_ + 1;
    at_ += 2;
    const bool takes_arguments = peek() == "(" && code_.tokens[at_].begin == code_.tokens[name].end;
    if (takes_arguments) at_ = closer(at_) + 1;
    if (type_named(peek()).sort != Sort::unknown && peek(1) == kEndMarker) {
      aliases_[code_.word(name)] = type_named(peek());
      throw Puzzle();
    }
    opened.term = fixed_term(kAssigning);
    expect(kEndMarker);
    if (takes_arguments) return;
    code_.variables.push_back({.name = code_.word(name),
                               .type = opened.term->type,
                               .from = at_,
                               .to = code_.tokens.size(),
                               .declaration = &opened,
                               .value = opened.term,
                               .is_const = true,
                               .is_fixed = true});
  });
}

void Parser::file() {
  std::size_t struct_end = 0;
  while (at_ < code_.tokens.size()) {
    const std::size_t outer = code_.variables.size();
    if (among(peek(), "@launch @define")) {
      statement();
    } else if (const auto after = after_angles(at_ + 1); after && take("template")) {
      std::size_t body = *after;
      while (body < code_.tokens.size() && !among(code_.word(body), "{ ;")) ++body;
      parameters(*after - 1, closer(body), true);
    } else if (take("using") && peek(1) == "=") {
      aliases_[peek()] = type_named(peek(2));
    } else if (take("typedef")) {
      aliases_[peek(1)] = type_named(peek());
    } else if (take("struct") || take("class")) {
      if (among(peek(), "alignas __align__")) at_ = closer(at_ + 1) + 1;
      aliases_[peek()] = {Sort::record, 0, peek()};
      if (peek(1) == "{") struct_end = closer(++at_);
    } else if (!is_name(peek()) || among(peek(), "namespace public private") || among(peek(1), "{ ;")) {
      ++at_;
    } else if (!function()) {
      attempt(Role::other, [&](Statement&) {
        if (!declaration()) throw Puzzle();
      });
      for (std::size_t i = outer; i < code_.variables.size() && at_ <= struct_end; ++i) {
        code_.variables[i].to = struct_end;
        code_.fields.push_back(code_.variables[i]);
      }
    }
  }
}

}  // namespace grite::harness::editing
