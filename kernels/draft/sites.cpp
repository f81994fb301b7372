#include "kernels/draft/sites.h"

#include <algorithm>

#include "kernels/draft/variables.h"

namespace grite::kernels::drafting {
namespace {

constexpr int kDeepestStatement = 64;
constexpr std::size_t kMostSites = 256;

/// The size of `phrase` if `run` is not in it.
std::size_t find_run(Phrase phrase, const Tokens& run) {
  return static_cast<std::size_t>(std::search(phrase.begin(), phrase.end(), run.begin(), run.end()) -
                                  phrase.begin());
}

std::size_t find_chevrons(Phrase phrase) {
  return find_run(phrase, {"<<", "<"});
}

/// The variable in `x`, `(float4*)x`, `x.data_ptr<float>()`, `raw_pointer_cast(x.data())` or `args->x`.
Actual pointer_actual(Phrase argument) {
  Actual actual{.is_offset =
                    has_token(argument, "+") || (has_token(argument, "&") && has_token(argument, "["))};
  for (std::size_t i = 0; i < argument.size(); ++i) {
    const std::string_view next = token_at(argument, i + 1);
    if (argument[i] == "(" && has_token(inside(argument, i), "*") && inside(argument, i).back() == "*") {
      i = closing_bracket(argument, i);
    } else if (argument[i] == "<") {
      i = closing_angle(argument, i);
    } else if (argument[i] == "+" || argument[i] == "[") {
      break;
    } else if (is_symbol(argument[i]) && !is_one_of(next, {"(", "<", "::"})) {
      actual.buffer = argument[i];
    }
  }
  return actual;
}

bool is_assigned_through(Phrase body, std::string_view name) {
  for (std::size_t i = 0; i < body.size(); ++i) {
    if (body[i] != name) continue;
    const std::size_t call = i - (token_at(body, i - 1) == "&" ? 3 : 2);
    if (token_at(body, call).starts_with("atomic")) return true;
    if (token_at(body, i + 1) != "[") continue;
    const std::size_t after = closing_bracket(body, i + 1) + 1;
    if (token_at(body, after) == "=" || token_at(body, after + 1) == "=") return true;
  }
  return false;
}

/// A pointer to what is not const is taken to be written, unless its name or the kernel's other writes say
/// otherwise.
bool writes_through(const Routine& kernel, const Formal& formal) {
  const auto is_const = [](const Formal& one) {
    return find_outside(one.type, "const") < find_outside(one.type, "*");
  };
  if (!formal.is_pointer() || is_const(formal)) return false;
  if (is_assigned_through(kernel.body, formal.name)) return true;
  if (has_word(formal.name, {"out", "output", "dst", "dest", "result", "res", "y", "o", "c"})) return true;
  if (has_word(formal.name, {"in", "inp", "input", "src", "x", "a", "q", "k", "v"})) return false;
  if (std::ranges::any_of(kernel.formals, is_const)) return true;
  const auto outdoes = [&](const Formal& other) {
    return other.is_pointer() && (&other > &formal || is_assigned_through(kernel.body, other.name));
  };
  return std::ranges::none_of(kernel.formals, outdoes);
}

/// The condition of `assert(...)`, `TORCH_CHECK(..., "why")` and the like.
Tokens asserted_at(Phrase phrase, std::size_t at) {
  if (token_at(phrase, at + 1) != "(" ||
      !has_word(token_at(phrase, at), {"assert", "check", "require", "ensure"}))
    return {};
  const std::vector<Tokens> items = items_of(inside(phrase, at + 1));
  return items.empty() ? Tokens() : items[0];
}

Tokens negated(Phrase condition) {
  Tokens result = tokens_of(unwrapped(condition));
  const auto count = std::ranges::count_if(result, [](const std::string& token) {
    return is_one_of(token, {"==", "!=", "<", ">", "<=", ">=", "&&", "||", "?", "&", "|"});
  });
  for (const auto& [one, other] : {std::pair{"==", "!="}, {"<", ">="}, {">", "<="}}) {
    const std::size_t at = std::min(find_outside(result, one), find_outside(result, other));
    if (count != 1 || at == result.size()) continue;
    result[at] = result[at] == one ? other : one;
    return result;
  }
  result.insert(result.begin(), {"!", "("});
  result.emplace_back(")");
  return result;
}

void complete(Site& site, const Program& program) {
  const Routine& kernel = *site.kernel;
  Variables within(program);
  for (std::size_t i = 0; i < std::min(site.generics.size(), kernel.generics.size()); ++i)
    within.bind(kernel.generics[i].name, site.generics[i]);
  for (std::size_t i = 0; i < site.actuals.size(); ++i) {
    within.bind(kernel.formals[i].name, site.actuals[i].value);
    site.actuals[i].is_written = writes_through(kernel, kernel.formals[i]);
  }
  for (std::size_t i = 0; i < kernel.body.size(); ++i) {
    if (kernel.body[i] == "{") i = closing_bracket(kernel.body, i);
    if (const Tokens condition = asserted_at(kernel.body, i); !condition.empty())
      site.conditions.push_back(within.resolve(condition));
  }
}

/// Reads a function's statements in order. A loop counts as one pass.
class Walk {
 public:
  explicit Walk(const Program& program) : program_(program) {}

  struct Place {
    Variables variables;
    std::vector<Tokens> conditions;
    std::vector<int> branches;
    int depth = 0;
  };

  void block(Phrase code, Place& place) {
    for (std::size_t at = 0; at < code.size();) at += statement(code.subspan(at), place);
  }

  std::vector<Site> sites;

 private:
  Place within(const Place& place) {
    return {place.variables.enter(), place.conditions, place.branches, place.depth + 1};
  }

  /// Returns how many tokens it has, at least 1.
  std::size_t statement(Phrase code, Place& place) {
    if (code.empty() || place.depth > kDeepestStatement || sites.size() == kMostSites) return code.size() + 1;
    const auto from = [&](std::size_t at) { return code.subspan(std::min(at, code.size())); };
    if (code[0] == "if") return choice(code, place);
    if (code[0] == "case" || code[0] == "default") {
      if (!place.branches.empty()) place.branches.back() = ++branch_;
      return find_outside(code, ":") + 1;
    }
    if (is_one_of(code[0], {"do", "try", "else"})) return 1;
    if (is_one_of(code[0], {"for", "while", "switch", "catch"}) && token_at(code, 1) == "(") {
      Place inner = within(place);
      if (code[0] == "switch") inner.branches.push_back(++branch_);
      const std::size_t body = closing_bracket(code, 1) + 1;
      return body + statement(from(body), inner);
    }
    if (code[0] == "{") {
      Place inner = within(place);
      block(inside(code, 0), inner);
      place.variables.leave(inner.variables);
      place.conditions = std::move(inner.conditions);
      return closing_bracket(code, 0) + 1;
    }
    const std::size_t end = find_outside(code, ";");
    simple(code.first(end), place);
    return end + 1;
  }

  std::size_t choice(Phrase code, Place& place) {
    const auto from = [&](std::size_t at) { return code.subspan(std::min(at, code.size())); };
    const std::size_t open = token_at(code, 1) == "constexpr" ? 2 : 1;
    const Tokens condition = place.variables.resolve(inside(code, open));
    const auto arm = [&](std::size_t start, const Tokens& holds) {
      Place inner = within(place);
      inner.conditions.push_back(holds);
      inner.branches.push_back(++branch_);
      return start + statement(from(start), inner);
    };
    const std::size_t start = closing_bracket(code, open) + 1;
    const std::size_t end = arm(start, condition);
    if (token_at(code, end) == "else") return arm(end + 1, negated(condition));
    const Phrase taken = from(start).first(std::min(end - start, from(start).size()));
    const auto leaves = [](const std::string& word) {
      return is_one_of(word, {"return", "exit", "abort", "throw"});
    };
    if (std::ranges::any_of(taken, leaves) && !has_token(taken, "if")) {
      place.conditions.push_back(negated(condition));
      if (find_chevrons(taken) < taken.size()) place.branches.push_back(++branch_);
    }
    return end;
  }

  void simple(Phrase code, Place& place) {
    const std::size_t chevrons = find_chevrons(code);
    if (chevrons < code.size()) {
      for (std::size_t i = 0; i < chevrons; ++i) {
        // A lambda, such as that of a macro that dispatches on a type.
        if (code[i] == "{" && closing_bracket(code, i) > chevrons) {
          Place inner = within(place);
          return block(inside(code, i), inner);
        }
      }
      return launch(code, chevrons, place);
    }
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (!code[i].starts_with("cudaMemset")) continue;
      const std::vector<Tokens> items = items_of(inside(code, i + 1));
      if (items.size() > 2 && token_at(items[1], 0).starts_with('0'))
        cleared_.push_back(pointer_actual(items[0]).buffer);
    }
    if (const Tokens condition = asserted_at(code, 0); !condition.empty()) {
      place.conditions.push_back(place.variables.resolve(condition));
    } else {
      place.variables.follow(code);
    }
  }

  void launch(Phrase code, std::size_t chevrons, const Place& place) {
    const Tokens closing = {">>", ">", "("};
    const Phrase rest = code.subspan(chevrons + 2);
    const std::size_t close = find_run(rest, closing);
    const std::vector<Tokens> shape = items_of(rest.first(close));
    const std::vector<Tokens> arguments = items_of(inside(rest, close + 2));
    const Phrase callee = code.first(chevrons);
    const std::size_t angle = find_outside(callee, "<");
    const Routine* kernel = program_.find(token_at(callee, angle - 1), true, arguments.size());
    if (kernel == nullptr || shape.size() < 2) return;

    const Variables& variables = place.variables;
    Site site{.kernel = kernel,
              .grid = axes_of(variables.resolve(shape[0])),
              .block = axes_of(variables.resolve(shape[1])),
              .shared = shape.size() > 2 ? variables.resolve(shape[2]) : Tokens(),
              .conditions = place.conditions,
              .cleared = cleared_,
              .branches = place.branches};
    for (const Tokens& generic : items_of(inside_angles(callee, angle), true))
      site.generics.push_back(variables.resolve(generic));
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      site.actuals.push_back(kernel->formals[i].is_pointer() ? pointer_actual(arguments[i])
                                                             : Actual{variables.resolve(arguments[i])});
    }
    complete(site, program_);
    sites.push_back(std::move(site));
  }

  const Program& program_;
  Tokens cleared_;
  int branch_ = 0;
};

/// The template arguments of the first call of `host` that spells them out.
std::vector<Tokens> generics_at_a_call(const Program& program, const Routine& host) {
  const Tokens opening = {host.name, "<"};
  for (const Routine& caller : program.routines) {
    const Phrase body = caller.body;
    const std::size_t at = find_run(body, opening);
    if (at < body.size()) return items_of(inside_angles(body, at + 1), true);
  }
  return {};
}

}  // namespace

std::vector<Site> find_sites(const Program& program, const Routine& host) {
  if (find_chevrons(host.body) == host.body.size()) return {};
  Walk::Place place{Variables(program)};
  const std::vector<Tokens> given = generics_at_a_call(program, host);
  for (std::size_t i = 0; i < host.generics.size(); ++i) {
    const Formal& generic = host.generics[i];
    const Tokens& value = i < given.size() ? given[i] : generic.preset;
    if (generic.is_type()) {
      place.variables.bind(generic.name, {"scalar_t"});
    } else if (integer_value(value, program.constants)) {
      place.variables.bind(generic.name, value);
    }
  }
  for (const Formal& formal : host.formals) {
    if (const auto number = integer_value(formal.preset, program.constants))
      place.variables.bind(formal.name, {formal.name + "=" + std::to_string(*number)});
  }
  Walk walk(program);
  walk.block(host.body, place);
  return std::move(walk.sites);
}

Site imagined_site(const Program& program, const Routine& kernel) {
  Site site{.kernel = &kernel};
  for (const Formal& generic : kernel.generics) {
    const Tokens own = {generic.name.empty() ? "unnamed" : generic.name};
    site.generics.push_back(generic.is_type()        ? Tokens{"scalar_t"}
                            : generic.preset.empty() ? own
                                                     : generic.preset);
  }
  for (const Formal& formal : kernel.formals) {
    const std::string name = formal.name.empty() ? "unnamed" : formal.name;
    site.actuals.push_back(formal.is_pointer() ? Actual{.buffer = name} : Actual{{name}});
  }
  complete(site, program);
  return site;
}

}  // namespace grite::kernels::drafting
