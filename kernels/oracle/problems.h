#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "kernels/ops/cases.h"
#include "kernels/oracle/comparison.h"

namespace grite::kernels {

/// A case's inputs, and what its outputs should be. Each is in the order of the op's tensors.
struct Problem {
  std::vector<Bytes> inputs;
  std::vector<std::vector<Expected>> outputs;
};

/// Computes problems, and keeps the latest by the op's content and the case. Any thread may call.
class Problems {
 public:
  std::shared_ptr<const Problem> get(const Op& op, const Case& test);

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Problem>> kept_;
  std::size_t bytes_ = 0;
};

}  // namespace grite::kernels
