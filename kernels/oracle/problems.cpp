#include "kernels/oracle/problems.h"

namespace grite::kernels {
namespace {

constexpr std::size_t kMostKeptBytes = std::size_t{256} << 20;

Problem pose(const Op& op, const Case& test) {
  const std::vector<std::vector<double>> values = make_inputs(op, test);
  Problem problem{.outputs = expected_outputs(op, test, values)};
  for (const Tensor& tensor : op.tensors) {
    if (tensor.is_output) continue;
    problem.inputs.push_back(encoded(tensor.element.value_or(test.dtype), values[problem.inputs.size()]));
  }
  return problem;
}

std::size_t bytes_of(const Problem& problem) {
  std::size_t bytes = 0;
  for (const Bytes& input : problem.inputs) bytes += input.size();
  for (const auto& output : problem.outputs) bytes += output.size() * sizeof(Expected);
  return bytes;
}

}  // namespace

std::shared_ptr<const Problem> Problems::get(const Op& op, const Case& test) {
  const std::string key = op.digest + op.name + ' ' + format_case(op, test);
  std::unique_lock lock(mutex_);
  if (const auto found = kept_.find(key); found != kept_.end()) return found->second;
  lock.unlock();
  auto problem = std::make_shared<const Problem>(pose(op, test));
  lock.lock();
  if (bytes_ > kMostKeptBytes) {
    kept_.clear();
    bytes_ = 0;
  }
  if (kept_.emplace(key, problem).second) bytes_ += bytes_of(*problem);
  return problem;
}

}  // namespace grite::kernels
