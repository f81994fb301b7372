#include "kernels/draft/sizes.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernels/draft/variables.h"

namespace grite::kernels::drafting {
namespace {

constexpr std::int64_t kUsualThreads = 256;
constexpr std::int64_t kUsualMultiprocessors = 8;

/// A symbol, and where the launches use it.
struct Use {
  std::string symbol;
  std::string name;
  /// Its value in the host code, if that is a constant.
  Tokens constant;
  /// The first of the kernels' parameters that gets it.
  std::string formal;
  /// It is all of an argument.
  bool is_whole = false;
  /// An argument is its product with other symbols.
  bool is_factor = false;
  bool in_grid = false;
  bool in_block = false;
  /// It is compiled into a kernel.
  bool is_fixed = false;

  bool is_called(WordList words) const { return has_word(name, words) || has_word(formal, words); }
  bool is_machine() const { return has_word(name, {"processor", "sm", "sms"}); }
  bool is_knob() const {
    return is_machine() || is_called({"block", "blocksize", "blocks", "thread", "threads", "tpb", "warp",
                                      "warps", "tile", "grid", "vec"});
  }
  bool is_width() const {
    return is_called({"c", "h", "d", "v", "col", "cols", "ncols", "columns", "hidden", "dim", "width", "w",
                      "features", "channels", "classes", "vocab", "inner", "embd"});
  }
  bool is_height() const {
    return is_called(
        {"b", "m", "t", "s", "bt", "rows", "nrows", "batch", "height", "tokens", "seq", "outer"});
  }
  bool is_total() const { return is_called({"numel", "total"}); }

  bool is_size() const {
    if (is_fixed || is_knob()) return false;
    if (in_block) return !formal.empty() && (constant.empty() || is_width() || is_called({"n"}));
    return !formal.empty() ||
           (in_grid && (constant.empty() || is_height() || is_width() || is_called({"n"})));
  }
};

std::vector<Use> uses_in(const Program& program, const Pipeline& pipeline) {
  std::vector<Use> uses;
  const auto mark = [&](Phrase phrase, const std::function<void(Use&)>& change) {
    for (const std::string& token : phrase) {
      if (!is_symbol(token)) continue;
      auto use = std::ranges::find(uses, token, &Use::symbol);
      if (use == uses.end()) {
        use = uses.insert(use, {token, symbol_name(token), tokenize(symbol_constant(token))});
        if (program.constants.contains(token)) use->constant = {token};
      }
      change(*use);
    }
  };
  for (const Site& site : pipeline.sites) {
    const Routine& kernel = *site.kernel;
    for (std::size_t i = 0; i < site.actuals.size(); ++i) {
      const Formal& formal = kernel.formals[i];
      if (takes_fraction(kernel, formal) || has_token(formal.type, "bool")) continue;
      mark(site.actuals[i].value, [&](Use& use) {
        use.is_whole = use.is_whole || site.actuals[i].value.size() == 1;
        use.is_factor = !use.is_whole && std::ranges::count_if(site.actuals[i].value, is_symbol) > 1 &&
                        !has_token(site.actuals[i].value, "/");
        if (use.formal.empty()) use.formal = formal.name.empty() ? use.name : formal.name;
      });
    }
    for (const Tokens& axis : site.grid) mark(axis, [](Use& use) { use.in_grid = true; });
    for (const Tokens& axis : site.block) mark(axis, [](Use& use) { use.in_block = true; });
    for (const Tokens& generic : site.generics) mark(generic, [](Use& use) { use.is_fixed = true; });
    mark(site.shared, [](Use&) {});
    for (Use& use : uses) {
      const bool is_shadowed = std::ranges::count(kernel.formals, use.symbol, &Formal::name) > 0;
      if (program.constants.contains(use.symbol) && !is_shadowed && has_token(kernel.body, use.symbol))
        use.is_fixed = true;
    }
  }
  return uses;
}

/// The built-in ops on B x S x H, which kernels take as rows, or as one run of elements.
void match_rows(std::vector<Use> found, const Op& op, Sizes& sizes) {
  const auto give = [&](const Use& use, std::string_view value) {
    sizes.values[use.symbol] = tokenize(value);
  };
  const bool has_rows = op.name == "softmax" || op.name.ends_with("norm");
  if (found.size() > 1) {
    for (const Use& use : found) {
      if (use.is_total() && !use.is_height()) give(use, "B * S * H");
    }
    std::erase_if(found, [&](const Use& use) { return sizes.values.contains(use.symbol); });
  }
  if (found.empty()) {
    if (sizes.values.empty()) sizes.missing = {"B", "S", "H"};
    return;
  }
  if (found.size() == 1 && sizes.values.empty()) {
    if (has_rows && found[0].is_height()) sizes.missing = {"H"};
    if (has_rows && !found[0].is_height()) sizes.requirements = {"B * S == 1"};
    return give(found[0], !has_rows ? "B * S * H" : found[0].is_height() ? "B * S" : "H");
  }
  const auto width_likeness = [](const Use& use) {
    return (use.is_width() ? 4 : 0) - (use.is_height() ? 4 : 0) + (use.is_whole ? 2 : 0) -
           (use.is_factor ? 8 : 0) - (use.in_grid ? 1 : 0);
  };
  const auto width = std::ranges::max_element(found.rbegin(), found.rend(), {}, width_likeness).base() - 1;
  give(*width, "H");
  found.erase(width);
  if (found.size() == 1) give(found[0], "B * S");
  if (found.size() == 2) {
    give(found[0], "B");
    give(found[1], "S");
  }
}

/// By the host's names, then by the kernel's, and what is left in order.
void match_dims(std::vector<Use> found, const Op& op, Sizes& sizes) {
  Tokens open;
  for (const Dim& dim : op.dims) open.push_back(dim.name);
  const auto give = [&](const Use& use, const std::string& dim) {
    sizes.values[use.symbol] = {dim};
    std::erase(open, dim);
  };
  const auto drop_given = [&] {
    std::erase_if(found, [&](const Use& use) { return sizes.values.contains(use.symbol); });
  };
  for (const auto name : {&Use::name, &Use::formal}) {
    for (const std::string& dim : Tokens(open)) {
      // Of several factors of one argument, the first stands for it all.
      for (const Use& use : found) {
        if (words_in(use.*name) != words_in(dim) || sizes.values.contains(use.symbol)) continue;
        if (has_token(open, dim) || name == &Use::formal) give(use, has_token(open, dim) ? dim : "1");
      }
    }
    drop_given();
  }
  if (found.size() == 2 && open.size() == 1 && words_in(found[0].name + found[1].name) == words_in(open[0])) {
    give(found[1], "1");
    give(found[0], std::string(open[0]));
    drop_given();
  }
  if (op.name == "attention") {
    for (const Use& use : found) {
      if (use.is_called({"dim", "d"}) && has_token(open, "D")) {
        give(use, "D");
      } else if (use.is_called({"b", "batch", "nh", "heads"})) {
        give(use, "1");
      }
    }
    drop_given();
  }
  if (found.size() == open.size()) {
    for (const Use& use : found) give(use, std::string(open.front()));
  } else if (op.name == "matmul" || op.name == "attention") {
    // One size for several dims: square matrices, or as many queries as keys.
    if (found.size() == 1 && open.size() == (op.name == "matmul" ? 3 : 2))
      give(found[0], std::string(open.front()));
    const bool is_square = op.name == "matmul" && open.size() == 2 && found.size() <= 1;
    const bool is_self = op.name == "attention" && open.size() == 1 && open[0] != "D" && found.size() <= 1;
    if (is_square) sizes.requirements = {"M == N", "N == K"};
    if (is_self) sizes.requirements = {"M == N"};
    if (is_square || is_self) open.clear();
  }
  sizes.missing = open;
}

bool suits_the_launches(const Sizes& sizes, const Pipeline& pipeline, const std::string& symbol,
                        const Bindings& constants) {
  for (const Site& site : pipeline.sites) {
    if (std::ranges::none_of(site.block, [&](const Tokens& axis) { return has_token(axis, symbol); }))
      continue;
    std::int64_t threads = 1;
    for (const Tokens& axis : site.block)
      threads *= std::clamp<std::int64_t>(integer_value(sizes.apply(axis), constants).value_or(1), 0, 4096);
    const auto fails = [&](const Tokens& condition) {
      return integer_value(sizes.apply(condition), constants) == 0;
    };
    if (threads < 1 || threads > kUsualThreads || std::ranges::any_of(site.conditions, fails)) return false;
  }
  return true;
}

/// The symbols of a block all get one value: the largest that gives at most the usual number of threads.
void choose_block(const std::vector<Use>& uses, const Pipeline& pipeline, const Bindings& constants,
                  Sizes& sizes) {
  std::vector<Use> free;
  std::ranges::copy_if(uses, std::back_inserter(free), [&](const Use& use) {
    return use.in_block && !use.is_size() && !sizes.values.contains(use.symbol);
  });
  for (std::int64_t value = kUsualThreads; value > 0; value /= 2) {
    Sizes trial = sizes;
    for (const Use& use : free) {
      trial.values[use.symbol] = {std::to_string(value)};
      trial.choices.push_back(fmt::format("{} = {}", use.name, value));
    }
    const auto suits = [&](const Use& use) {
      return suits_the_launches(trial, pipeline, use.symbol, constants);
    };
    if (!std::ranges::all_of(free, suits)) continue;
    sizes = std::move(trial);
    return;
  }
}

}  // namespace

bool takes_fraction(const Routine& kernel, const Formal& formal) {
  const std::string type = written(plain_type(formal.type));
  const std::optional<Element> element = parse_element(type);
  const bool is_generic = std::ranges::count(kernel.generics, type, &Formal::name) > 0 &&
                          has_word(formal.name, {"eps", "epsilon", "alpha", "beta", "scale", "slope"});
  return !formal.is_pointer() && (is_generic || (element && *element <= Element::f64));
}

Tokens Sizes::apply(Phrase phrase) const {
  return substituted(phrase, [&](const std::string& token) -> std::optional<Tokens> {
    if (values.contains(token)) return values.at(token);
    if (!is_symbol(token) || symbol_constant(token).empty()) return std::nullopt;
    return tokenize(symbol_constant(token));
  });
}

Sizes match_sizes(const Program& program, const Pipeline& pipeline, const Op* op) {
  const std::vector<Use> uses = uses_in(program, pipeline);
  std::vector<Use> found;
  std::ranges::copy_if(uses, std::back_inserter(found), &Use::is_size);
  Sizes sizes;
  if (op != nullptr) {
    Tokens dims;
    for (const Dim& dim : op->dims) dims.push_back(dim.name);
    const bool is_built_in = has_token(builtin_op_names(), op->name);
    (is_built_in && dims == Tokens{"B", "S", "H"} ? match_rows : match_dims)(found, *op, sizes);
  }
  for (const Use& use : uses) {
    if (sizes.values.contains(use.symbol) || use.is_size()) continue;
    if (!use.constant.empty()) {
      sizes.values[use.symbol] = use.constant;
    } else if (use.is_machine()) {
      sizes.values[use.symbol] = {std::to_string(kUsualMultiprocessors)};
      sizes.choices.push_back(fmt::format("{} = {}", use.name, kUsualMultiprocessors));
    }
  }
  choose_block(uses, pipeline, program.constants, sizes);
  return sizes;
}

}  // namespace grite::kernels::drafting
