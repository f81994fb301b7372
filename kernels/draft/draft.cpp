#include "kernels/draft/draft.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernels/draft/buffers.h"
#include "kernels/draft/guess_op.h"
#include "kernels/draft/sizes.h"
#include "kernels/draft/variables.h"

namespace grite::kernels::drafting {
namespace {

constexpr std::int64_t kMostBlockThreads = 1024;
/// A kernel has more only if its host code asks for it.
constexpr std::int64_t kMostPlainSharedBytes = std::int64_t{48} << 10;
constexpr std::size_t kLongestDraftName = 100;

void add_once(std::vector<std::string>& list, const std::string& item) {
  if (!has_token(list, item)) list.push_back(item);
}

/// The constant that a built-in op has where a kernel has a parameter.
std::string constant_of_op(const std::string& op, const std::string& formal) {
  if (has_word(formal, {"eps", "epsilon"}) && op.ends_with("norm"))
    return op == "l2norm" ? "1e-12f" : "1e-5f";
  if (has_word(formal, {"alpha", "slope"}) && op == "leaky_relu") return "0.01f";
  if (has_word(formal, {"alpha"}) && (op == "elu" || op == "matmul")) return "1.0f";
  if (has_word(formal, {"beta"}) && op == "matmul") return "0.0f";
  if (has_word(formal, {"scale", "temperature"}) && op == "softmax") return "1.0f";
  if (has_word(formal, {"scale"}) && op == "attention") return "1.0f / sqrtf(D)";
  return "";
}

class Drafter {
 public:
  Drafter(const Program& program, const Pipeline& pipeline, const Op* op)
      : program_(program),
        pipeline_(pipeline),
        op_(op),
        sizes_(match_sizes(program, pipeline, op)),
        buffers_(match_buffers(program, pipeline, op)),
        requirements_(sizes_.requirements),
        largest_(program.constants) {
    largest_["sizeof(scalar_t)"] = sizeof(float);
    for (const Dim& dim : op == nullptr ? std::vector<Dim>() : op->dims) largest_[dim.name] = dim.most;
  }

  Draft draft(const std::string& op, const DraftOptions& options) {
    Draft draft{.host = pipeline_.host == nullptr ? "" : pipeline_.host->name, .op = op};
    for (const Site& site : pipeline_.sites) {
      add_once(draft.kernels, site.kernel->scope + site.kernel->name);
      draft.launches.push_back(launch_of(site));
      for (const Tokens& condition : site.conditions) require(condition);
    }
    draft.name = (draft.kernels.size() == 1 ? pipeline_.sites[0].kernel->name : draft.host);
    draft.gaps = gaps();

    const auto line = [&](std::string_view key, const std::string& value) {
      if (!value.empty()) draft.text += fmt::format("// {}: {}\n", key, value);
    };
    for (const std::string& gap : draft.gaps) line("fill-in", gap);
    line("source", options.source);
    for (const std::string& folder : options.includes) line("include", folder);
    for (const std::string& define : options.defines) line("define", define);
    line("op", op);
    Tokens dtypes;
    for (const Element dtype : buffers_.dtypes) dtypes.emplace_back(name_of(dtype));
    line("dtypes", fmt::to_string(fmt::join(dtypes, ", ")));
    for (const std::string& buffer : buffers_.scratch) line("scratch", buffer);
    line("zeroed", fmt::to_string(fmt::join(buffers_.zeroed, ", ")));
    for (const std::string& requirement : requirements_) line("requires", requirement);
    for (const std::string& launch : draft.launches) line("launch", launch);
    if (!sizes_.choices.empty())
      draft.text += fmt::format("// The host code leaves open {}.\n", fmt::join(sizes_.choices, ", "));
    return draft;
  }

 private:
  std::vector<std::string> gaps() const {
    std::vector<std::string> gaps;
    if (op_ == nullptr) {
      gaps.emplace_back(
          "no built-in op was recognised; add an `op:` line, and put its tensors and dims in the launch");
    }
    if (pipeline_.host == nullptr) gaps.emplace_back("no launch was found; give the grid and the block");
    if (op_ == nullptr) return gaps;
    gaps.insert(gaps.end(), buffers_.gaps.begin(), buffers_.gaps.end());
    if (!unknown_.empty())
      gaps.push_back(fmt::format("the launch needs a value for `{}`", fmt::join(unknown_, "`, `")));
    if (!sizes_.missing.empty()) {
      gaps.push_back(fmt::format("no size was found for the op's `{}`; pass it, or fix it with `requires:`",
                                 fmt::join(sizes_.missing, "`, `")));
    }
    for (const std::string& buffer : offsets_)
      gaps.push_back(fmt::format("the host passes a part of `{}`; add the offset", buffer));
    return gaps;
  }

  bool is_known(const std::string& token) const {
    return !is_symbol(token) || sizes_.values.contains(token) || !symbol_constant(token).empty() ||
           program_.constants.contains(token);
  }

  /// In the op's terms. A symbol that has none stays, and is noted.
  std::string size_text(Phrase phrase) {
    for (const std::string& token : phrase) {
      if (!is_known(token)) add_once(unknown_, token);
    }
    const Tokens value = sizes_.apply(phrase);
    const auto number =
        has_token(value, "true") || has_token(value, "false") ? std::nullopt : integer_value(value, {});
    return number ? std::to_string(*number) : written(unwrapped(value));
  }

  /// What the oracle evaluates must be plain integer arithmetic.
  std::string arithmetic_text(Phrase phrase) {
    const std::size_t unknown = unknown_.size();
    std::string text = size_text(phrase);
    if (unknown == unknown_.size() &&
        std::ranges::all_of(phrase, [&](const auto& one) { return is_known(one); }) &&
        !integer_value(tokenize(text), largest_))
      add_once(unknown_, text);
    return text;
  }

  std::string extent_text(std::vector<Tokens> axes) {
    while (axes.size() > 1 && axes.back() == Tokens{"1"}) axes.pop_back();
    Tokens texts;
    for (const Tokens& axis : axes) texts.push_back(arithmetic_text(axis));
    if (texts.empty()) return "1";
    return texts.size() == 1 ? texts[0] : fmt::format("dim3({})", fmt::join(texts, ", "));
  }

  std::string argument_text(const Site& site, std::size_t index) {
    const Actual& actual = site.actuals[index];
    const Formal& formal = site.kernel->formals[index];
    if (formal.is_pointer()) {
      if (actual.buffer.empty()) return "nullptr";
      if (actual.is_offset) add_once(offsets_, actual.buffer);
      const auto name = buffers_.names.find(actual.buffer);
      const std::string pointee = pointee_of(program_, site, index);
      return (is_vector_type(pointee) ? "(" + pointee + "*)" : "") +
             (name == buffers_.names.end() ? actual.buffer : name->second);
    }
    if (op_ == nullptr || !takes_fraction(*site.kernel, formal)) return size_text(actual.value);
    const std::string constant = constant_of_op(op_->name, formal.name);
    // The kernel reads the output, if only to multiply it by 0.
    if (constant == "0.0f") add_once(buffers_.zeroed, "out");
    return constant.empty() ? size_text(actual.value) : constant;
  }

  /// Narrows the shapes where the largest would take `amount` past a limit of CUDA's.
  void keep_within(const std::string& amount, std::int64_t limit) {
    const Tokens tokens = tokenize(amount);
    if (!integer_value(tokens, program_.constants) && integer_value(tokens, largest_) > limit)
      add_once(requirements_, fmt::format("{} <= {}", amount, limit));
  }

  std::string launch_of(const Site& site) {
    const Routine& kernel = *site.kernel;
    Tokens generics;
    for (std::size_t i = 0; i < site.generics.size(); ++i) {
      const bool is_type = i < kernel.generics.size() && kernel.generics[i].is_type();
      generics.push_back(is_type ? written(site.generics[i]) : size_text(site.generics[i]));
    }
    std::string shape = "GRID, BLOCK";
    if (pipeline_.host != nullptr) {
      shape = extent_text(site.grid) + ", " + extent_text(site.block);
      Tokens threads;
      for (const Tokens& axis : site.block) threads.push_back(size_text(axis));
      keep_within(threads.size() == 1 ? threads[0] : fmt::format("({})", fmt::join(threads, ") * (")),
                  kMostBlockThreads);
    }
    if (const std::string shared = site.shared.empty() ? "0" : arithmetic_text(site.shared); shared != "0") {
      shape += ", " + shared;
      keep_within(shared, kMostPlainSharedBytes);
    }
    Tokens arguments;
    for (std::size_t i = 0; i < site.actuals.size(); ++i) arguments.push_back(argument_text(site, i));
    return fmt::format("{}{}{}<<<{}>>>({})", kernel.scope, kernel.name,
                       generics.empty() ? "" : fmt::format("<{}>", fmt::join(generics, ", ")), shape,
                       fmt::join(arguments, ", "));
  }

  /// Keeps the parts of a condition that speak of the op's dims, and of nothing unknown.
  void require(Phrase condition) {
    condition = unwrapped(condition);
    const std::size_t both = find_outside(condition, "&&");
    if (both < condition.size() && find_outside(condition, "||") == condition.size() &&
        find_outside(condition, "?") == condition.size()) {
      require(condition.first(both));
      return require(condition.subspan(both + 1));
    }
    if (!std::ranges::all_of(condition, [&](const std::string& token) { return is_known(token); })) return;
    const Tokens value = sizes_.apply(condition);
    const bool is_positive = value.size() > 2 && value.end()[-2] == ">" && value.back() == "0" &&
                             !has_token(value, "%") && !has_token(value, "-") && !has_token(value, "/");
    if (!is_positive && integer_value(value, largest_) && !integer_value(value, program_.constants))
      add_once(requirements_, written(value));
  }

  const Program& program_;
  const Pipeline& pipeline_;
  const Op* op_;
  Sizes sizes_;
  Buffers buffers_;
  std::vector<std::string> requirements_;
  /// The program's constants, and each dim at its largest.
  Bindings largest_;
  std::vector<std::string> unknown_;
  std::vector<std::string> offsets_;
};

}  // namespace

std::vector<Draft> draft_headers(const Program& program, const DraftOptions& options) {
  const std::vector<Pipeline> pipelines = find_pipelines(program);
  // In a file of several kernels, one whose name says nothing is likely a helper.
  const std::string stem = pipelines.size() == 1 ? std::filesystem::path(options.source).stem().string() : "";
  std::vector<Draft> drafts;
  std::set<std::string> texts;
  std::set<std::string> names;
  for (const Pipeline& pipeline : pipelines) {
    const std::string op = options.op.empty() ? guess_op(pipeline, stem) : options.op;
    const std::shared_ptr<const Op> loaded = op.empty() ? nullptr : options.load_op(op);
    Draft draft = Drafter(program, pipeline, loaded.get()).draft(op, options);
    if (!texts.insert(draft.text).second) continue;
    const std::string name = draft.name = draft.name.substr(0, kLongestDraftName);
    for (int number = 2; !names.insert(draft.name).second; ++number)
      draft.name = fmt::format("{}-{}", name, number);
    drafts.push_back(std::move(draft));
  }
  return drafts;
}

}  // namespace grite::kernels::drafting
