#include "kernels/draft/buffers.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/draft/variables.h"

namespace grite::kernels::drafting {
namespace {

struct Pointer {
  std::string name;
  /// Of the first parameter that gets it.
  std::string formal;
  /// Absent: `scalar_t`, or a type that no buffer has.
  std::optional<Element> element;
  bool is_generic = false;
  bool is_written = false;
  /// A launch reads it before any writes it.
  bool is_given = false;
  bool is_cleared = false;

  bool is_called(WordList words) const { return has_word(name, words) || has_word(formal, words); }
  bool is_learnt() const { return is_called({"weight", "weights", "w", "bias", "gamma", "beta", "mask"}); }
};

std::optional<Element> element_of(const std::string& pointee) {
  if (const auto element = parse_element(pointee)) return element;
  return is_vector_type(pointee) ? parse_element(pointee.substr(0, pointee.size() - 1)) : std::nullopt;
}

std::vector<Pointer> pointers_in(const Program& program, const Pipeline& pipeline) {
  std::vector<Pointer> pointers;
  for (const Site& site : pipeline.sites) {
    const std::size_t known = pointers.size();
    for (std::size_t i = 0; i < site.actuals.size(); ++i) {
      const Actual& actual = site.actuals[i];
      if (actual.buffer.empty()) continue;
      auto pointer = std::ranges::find(pointers, actual.buffer, &Pointer::name);
      if (pointer == pointers.end()) {
        const std::string pointee = pointee_of(program, site, i);
        pointer = pointers.insert(pointer, {actual.buffer, site.kernel->formals[i].name, element_of(pointee),
                                            pointee == "scalar_t"});
      }
      pointer->is_written = pointer->is_written || actual.is_written;
      pointer->is_cleared = pointer->is_cleared || has_token(site.cleared, actual.buffer);
      if (pointer - pointers.begin() >= static_cast<std::ptrdiff_t>(known) && !actual.is_written)
        pointer->is_given = true;
    }
  }
  return pointers;
}

/// Higher is likelier. 0: it cannot be that tensor.
int fitness(const Pointer& pointer, const Tensor& tensor, const Site& last) {
  if (tensor.is_output ? !pointer.is_written : !pointer.is_given || pointer.is_written) return 0;
  const bool is_integer = pointer.element && *pointer.element > Element::f64;
  if (is_integer != (tensor.element && *tensor.element > Element::f64)) return 0;
  for (const std::string& name : {pointer.formal, pointer.name}) {
    if (words_in(name) == words_in(tensor.name)) return 6;
  }
  if (pointer.is_called({token_at(words_in(tensor.name), 0)}) && words_in(tensor.name).size() == 1) return 5;
  if (!tensor.is_output)
    return pointer.is_learnt() ? 0 : pointer.is_called({"in", "inp", "x", "src"}) ? 2 : 1;
  const bool comes_last = std::ranges::any_of(
      last.actuals, [&](const Actual& actual) { return actual.is_written && actual.buffer == pointer.name; });
  return 1 + (comes_last ? 2 : 0) + (pointer.is_called({"output", "y", "dst", "result", "o", "c"}) ? 1 : 0);
}

/// The tensors that found no pointer.
std::vector<const Tensor*> match_tensors(const std::vector<Pointer>& pointers, const Op& op, const Site& last,
                                         Buffers& buffers) {
  std::vector<const Tensor*> open;
  for (const Tensor& tensor : op.tensors) open.push_back(&tensor);
  for (int wanted = 6; wanted > 0; --wanted) {
    std::erase_if(open, [&](const Tensor* tensor) {
      const auto pointer = std::ranges::find_if(pointers, [&](const Pointer& one) {
        return !buffers.names.contains(one.name) && fitness(one, *tensor, last) == wanted;
      });
      if (pointer != pointers.end()) buffers.names[pointer->name] = tensor->name;
      return pointer != pointers.end();
    });
  }
  return open;
}

/// A statistic has one element a row. Anything else gets as many as the op's last tensor.
void add_scratch(const Pointer& pointer, const Op& op, Buffers& buffers) {
  std::string name = pointer.name;
  const auto is_taken = [&] {
    return std::ranges::count(op.tensors, name, &Tensor::name) +
               std::ranges::count(op.dims, name, &Dim::name) >
           0;
  };
  while (is_taken()) name += "_scratch";
  Tokens axes;
  for (const Expression& axis : op.tensors.back().shape)
    axes.push_back(is_identifier(axis.text()) ? axis.text() : "(" + axis.text() + ")");
  if (axes.size() > 1 && pointer.is_called({"mean", "rstd", "var", "variance", "invvar", "lse"}))
    axes.pop_back();
  buffers.names[pointer.name] = name;
  buffers.scratch.push_back(fmt::format("{} {}[{}]",
                                        pointer.element ? cuda_type_of(*pointer.element) : "scalar_t", name,
                                        fmt::join(axes, " * ")));
}

/// f32, and the 16-bit types that the program gives a template or dispatches on.
std::vector<Element> instantiated_types(const Program& program, const Pipeline& pipeline) {
  std::vector<Element> dtypes = {Element::f32};
  const auto is_ours = [&](const std::string& name) {
    return (pipeline.host != nullptr && name == pipeline.host->name) ||
           name == pipeline.sites[0].kernel->name;
  };
  for (const Routine& routine : program.routines) {
    for (std::size_t i = 0; i < routine.body.size(); ++i) {
      const std::string& token = routine.body[i];
      std::optional<Element> element;
      if (token_at(routine.body, i + 1) == "<" && is_ours(token))
        element = parse_element(token_at(routine.body, i + 2));
      if (element && *element <= Element::bf16 && std::ranges::count(dtypes, *element) == 0)
        dtypes.push_back(*element);
    }
  }
  std::ranges::sort(dtypes);
  return dtypes;
}

void choose_dtypes(const std::vector<Pointer>& pointers, const Program& program, const Pipeline& pipeline,
                   const Op* op, Buffers& buffers) {
  for (const Pointer& pointer : pointers) {
    if (op != nullptr) {
      if (!buffers.names.contains(pointer.name)) continue;
      const auto tensor = std::ranges::find(op->tensors, buffers.names.at(pointer.name), &Tensor::name);
      if (tensor == op->tensors.end() || tensor->element) continue;
    }
    const bool is_dtype = pointer.element && *pointer.element <= Element::bf16;
    if (buffers.dtypes.empty() && pointer.is_generic) buffers.dtypes = instantiated_types(program, pipeline);
    if (buffers.dtypes.empty() && is_dtype) buffers.dtypes = {*pointer.element};
    if (op != nullptr && !pointer.is_generic && (!is_dtype || *pointer.element != buffers.dtypes[0])) {
      buffers.gaps.push_back(fmt::format("`{}` has another type than the op's `{}`, so it needs an op file",
                                         pointer.name, buffers.names.at(pointer.name)));
    }
  }
  if (buffers.dtypes.empty()) buffers.dtypes = {Element::f32};
}

}  // namespace

bool is_vector_type(const std::string& pointee) {
  return !parse_element(pointee) && (pointee.ends_with('2') || pointee.ends_with('4')) &&
         parse_element(pointee.substr(0, pointee.size() - 1));
}

std::string pointee_of(const Program& program, const Site& site, std::size_t index) {
  const Routine& kernel = *site.kernel;
  Variables types(program);
  for (std::size_t i = 0; i < kernel.generics.size(); ++i)
    types.bind(kernel.generics[i].name, i < site.generics.size() ? site.generics[i] : Tokens{"scalar_t"});
  return written(plain_type(types.resolve(plain_type(kernel.formals[index].type))));
}

Buffers match_buffers(const Program& program, const Pipeline& pipeline, const Op* op) {
  const std::vector<Pointer> pointers = pointers_in(program, pipeline);
  Buffers buffers;
  if (op != nullptr) {
    Tokens unmatched;
    for (const Tensor* tensor : match_tensors(pointers, *op, pipeline.sites.back(), buffers))
      unmatched.push_back(tensor->name);
    Tokens unknown;
    for (const Pointer& pointer : pointers) {
      const bool is_matched = buffers.names.contains(pointer.name);
      if (!is_matched && pointer.is_written && !pointer.is_given) add_scratch(pointer, *op, buffers);
      if (!buffers.names.contains(pointer.name)) {
        unknown.push_back(pointer.name);
      } else if (pointer.is_cleared && pointer.is_written) {
        buffers.zeroed.push_back(buffers.names.at(pointer.name));
      }
    }
    if (!unknown.empty()) {
      buffers.gaps.push_back(
          fmt::format("the op {} has no tensor for `{}`; pass one, or name an op file that has it", op->name,
                      fmt::join(unknown, "`, `")));
    }
    if (!unmatched.empty())
      buffers.gaps.push_back(
          fmt::format("no argument was found for the op's `{}`", fmt::join(unmatched, "`, `")));
  }
  choose_dtypes(pointers, program, pipeline, op, buffers);
  return buffers;
}

}  // namespace grite::kernels::drafting
