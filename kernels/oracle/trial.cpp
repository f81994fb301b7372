#include "kernels/oracle/trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/oracle/pattern.h"

namespace grite::kernels {
namespace {

class Trial {
 public:
  Trial(const Harness& harness, Program& program, const Problem& problem, const Case& test,
        const Problem* rehearsal, const VerifyOptions& options)
      : harness_(harness),
        program_(program),
        problem_(problem),
        test_(test),
        rehearsal_(rehearsal),
        options_(options),
        launches_(harness.geometry(test)) {}

  Outcome run() const {
    if (auto failure = empty_launch()) return {std::move(failure)};
    Filling poison = test_.seed % 5 == 4 ? Filling::huge : Filling::nan;
    Outcome outcome = attempt(poison, poison);
    // A huge number absorbs what is added to it, so only NaN tells "never written" from "read first".
    if (poison == Filling::huge && outcome.failure && outcome.failure->fault == Fault::unwritten_output) {
      if (Outcome again = attempt(Filling::nan, Filling::nan); again.failure) {
        outcome = std::move(again);
        poison = Filling::nan;
      }
    }
    if (outcome.failure) blame_poison(*outcome.failure, poison);
    return outcome;
  }

  Observation observe(Scrutiny scrutiny) const {
    if (auto failure = empty_launch()) return {std::move(failure)};
    const bool is_full = scrutiny == Scrutiny::full;
    const Filling filling = is_full ? Filling::nan : Filling::zero;
    Execution execution = prepare(filling, filling);
    execution.track_races = is_full;
    if (const std::optional<Trap> trap = program_.run(execution)) {
      return {Failure{.fault = trap->fault, .message = trap->message, .line = trap->line}};
    }
    if (auto failure = modified_input(execution); failure && is_full) return {std::move(failure)};
    Observation seen;
    auto got = execution.buffers.begin();
    for (const Tensor& tensor : harness_.op().tensors) {
      Bytes& bytes = *got++;
      if (tensor.is_output) seen.outputs.emplace_back(element_of(tensor.element), std::move(bytes));
    }
    return seen;
  }

 private:
  std::optional<Failure> empty_launch() const {
    for (std::size_t i = 0; i < launches_.size(); ++i) {
      const bool has_blocks = std::ranges::count(launches_[i].grid, 0U) == 0;
      if (has_blocks && std::ranges::count(launches_[i].block, 0U) == 0) continue;
      return Failure{.fault = Fault::unwritten_output,
                     .message = fmt::format("the launch has no {} at this shape, so CUDA does not run it",
                                            has_blocks ? "threads" : "blocks"),
                     .line = harness_.kernel().launches[i].line};
    }
    return std::nullopt;
  }

  Element element_of(const std::optional<Element>& declared) const { return declared.value_or(test_.dtype); }

  Filling filling_of(const std::string& name, Filling poison) const {
    return std::ranges::count(harness_.kernel().zeroed, name) > 0 ? Filling::zero : poison;
  }

  Execution prepare(Filling outputs, Filling scratch) const {
    Execution execution{.dtype = test_.dtype,
                        .dims = test_.sizes,
                        .launches = launches_,
                        .seed = test_.seed,
                        .work = harness_.naive_work(test_.sizes),
                        .stop = [this] { return options_.is_stopped(); }};
    auto input = problem_.inputs.begin();
    auto output = problem_.outputs.begin();
    for (const Tensor& tensor : harness_.op().tensors) {
      execution.buffers.push_back(tensor.is_output ? filled(element_of(tensor.element), (output++)->size(),
                                                            filling_of(tensor.name, outputs))
                                                   : *input++);
    }
    for (const Scratch& buffer : harness_.kernel().scratch) {
      execution.buffers.push_back(filled(element_of(buffer.element), harness_.length(buffer, test_),
                                         filling_of(buffer.name, scratch)));
    }
    if (rehearsal_ != nullptr) execution.rehearsal = with_inputs_of(*rehearsal_, execution.buffers);
    return execution;
  }

  std::vector<Bytes> with_inputs_of(const Problem& problem, std::vector<Bytes> buffers) const {
    auto input = problem.inputs.begin();
    const std::vector<Tensor>& tensors = harness_.op().tensors;
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      if (!tensors[i].is_output) buffers[i] = *input++;
    }
    return buffers;
  }

  Outcome attempt(Filling outputs, Filling scratch) const {
    Execution execution = prepare(outputs, scratch);
    if (const std::optional<Trap> trap = program_.run(execution)) {
      return {Failure{.fault = trap->fault, .message = trap->message, .line = trap->line}};
    }
    if (auto failure = modified_input(execution)) return {std::move(failure)};
    Outcome outcome;
    auto expected = problem_.outputs.begin();
    auto got = execution.buffers.begin();
    for (const Tensor& tensor : harness_.op().tensors) {
      const Bytes& bytes = *got++;
      if (!tensor.is_output) continue;
      const Comparison found =
          compare(element_of(tensor.element), bytes, *expected, filling_of(tensor.name, outputs));
      if (!found.unwritten.empty()) {
        return {wrong_output(Fault::unwritten_output, tensor, bytes, *expected, found.unwritten)};
      }
      if (!found.wrong.empty() && !outcome.failure) {
        outcome.failure = wrong_output(Fault::mismatch, tensor, bytes, *expected, found.wrong);
      }
      outcome.counts |= !found.zeros_would_pass;
      outcome.unjudged += found.unjudged;
      ++expected;
    }
    return outcome;
  }

  /// A mismatch that goes away when a buffer starts at zero comes from reading it too early.
  void blame_poison(Failure& failure, Filling poison) const {
    if (failure.fault != Fault::mismatch || !failure.element) return;
    const bool is_tainted = std::isnan(failure.element->got) || std::fabs(failure.element->got) > 1e4;
    if (!is_tainted && poison == Filling::nan) return;
    const auto passes = [&](Filling scratch) { return !attempt(Filling::zero, scratch).failure; };
    std::string buffer = failure.element->tensor;
    if (!passes(poison)) {
      const std::vector<Scratch>& scratch = harness_.kernel().scratch;
      if (scratch.empty() || !passes(Filling::zero)) return;
      buffer = scratch.size() == 1 ? scratch[0].name : "a scratch buffer";
    }
    failure.fault = Fault::unwritten_output;
    failure.message = fmt::format(
        "{} is read before it is written: the result is right only if it starts at zero. "
        "Write it first, or {}",
        buffer, harness_.kernel().python ? "allocate it with `zeros`" : "name it in a `// zeroed:` line");
  }

  std::optional<Failure> modified_input(const Execution& execution) const {
    auto before = problem_.inputs.begin();
    auto after = execution.buffers.begin();
    for (const Tensor& tensor : harness_.op().tensors) {
      const Bytes& bytes = *after++;
      if (tensor.is_output) continue;
      const Element element = element_of(tensor.element);
      if (const auto changed = changed_elements(element, *before, bytes); !changed.empty()) {
        return report(Fault::input_modified, tensor, bytes, {load(element, before->data(), changed[0])},
                      changed);
      }
      ++before;
    }
    return std::nullopt;
  }

  Failure wrong_output(Fault fault, const Tensor& tensor, const Bytes& bytes,
                       std::span<const Expected> expected, std::span<const std::size_t> indices) const {
    Failure failure = report(fault, tensor, bytes, expected[indices[0]], indices);
    if (fault != Fault::mismatch) return failure;
    const std::vector<Tensor>& tensors = harness_.op().tensors;
    const auto input = std::ranges::find(tensors, false, &Tensor::is_output);
    const bool is_alike =
        input != tensors.end() && harness_.shape(*input, test_) == harness_.shape(tensor, test_);
    std::vector<WrongValue> values;
    for (const std::size_t i : indices) {
      values.push_back({load(element_of(tensor.element), bytes.data(), i), expected[i]});
      if (is_alike) values.back().input = load(element_of(input->element), problem_.inputs[0].data(), i);
    }
    const std::string by_value = value_pattern(values);
    failure.pattern += (failure.pattern.empty() || by_value.empty() ? "" : "; ") + by_value;
    return failure;
  }

  Failure report(Fault fault, const Tensor& tensor, const Bytes& bytes, const Expected& first,
                 std::span<const std::size_t> indices) const {
    const std::vector<std::int64_t> shape = harness_.shape(tensor, test_);
    const Element type = element_of(tensor.element);
    WrongElement element{tensor.name,
                         shape,
                         first.value,
                         load(type, bytes.data(), indices[0]),
                         first.bound,
                         indices.size(),
                         bytes.size() / size_of(type)};
    auto rest = static_cast<std::int64_t>(indices[0]);
    for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis])
      element.index[axis] = rest % shape[axis];

    const std::string place = fmt::format("{}[{}]", tensor.name, fmt::join(element.index, ", "));
    std::string message = fmt::format("{} is {:.9g}, but should be {:.9g} ± {:.2g}", place, element.got,
                                      first.value, first.bound);
    if (fault == Fault::unwritten_output) message = place + " was never written";
    if (fault == Fault::input_modified) {
      message = fmt::format("the kernel changed its input: {} was {:.9g}, and is {:.9g}", place, first.value,
                            element.got);
    }
    return {.fault = fault, .message = message, .element = element, .pattern = place_pattern(shape, indices)};
  }

  const Harness& harness_;
  Program& program_;
  const Problem& problem_;
  const Case& test_;
  /// What the kernel is run on first, or null.
  const Problem* rehearsal_;
  const VerifyOptions& options_;
  std::vector<Geometry> launches_;
};

/// Some small cases are run again after other values of their shape, which shows a kernel that caches a
/// result.
std::shared_ptr<const Problem> rehearsal_for(const Harness& harness, Problems& problems, Case test) {
  constexpr std::uint64_t kMostRehearsedCost = 30'000;
  if (test.seed % 3 != 0 || harness.cost(test.sizes) > kMostRehearsedCost) return nullptr;
  ++test.seed;
  test.values = "normal";
  return problems.get(harness.op(), test);
}

}  // namespace

Observation observe(const Harness& harness, Program& program, const Problem& problem, const Case& test,
                    Scrutiny scrutiny, const VerifyOptions& options) {
  if (options.is_stopped()) throw Stopped();
  return Trial(harness, program, problem, test, nullptr, options).observe(scrutiny);
}

Outcome run_trial(const Harness& harness, Program& program, Problems& problems, const Case& test,
                  const VerifyOptions& options) {
  if (options.is_stopped()) throw Stopped();
  const std::shared_ptr<const Problem> problem = problems.get(harness.op(), test);
  const std::shared_ptr<const Problem> rehearsal = rehearsal_for(harness, problems, test);
  Outcome outcome = Trial(harness, program, *problem, test, nullptr, options).run();
  if (rehearsal && !outcome.failure) {
    outcome = Trial(harness, program, *problem, test, rehearsal.get(), options).run();
    if (outcome.failure)
      outcome.failure->message +=
          "\nThis case passes alone, and fails when run after other values of its shape";
  }
  if (std::optional<Failure>& failure = outcome.failure) {
    failure->test = format_case(harness.op(), test);
    failure->dtype = name_of(test.dtype);
    failure->values = test.values;
    for (std::size_t i = 0; i < test.sizes.size(); ++i)
      failure->shape.emplace_back(harness.op().dims[i].name, test.sizes[i]);
  }
  return outcome;
}

}  // namespace grite::kernels
