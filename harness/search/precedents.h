#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "harness/search/change.h"
#include "harness/search/memory.h"
#include "kernels/oracle/verify.h"

namespace grite::harness::editing {

/// A failure in one line, and as tags such as `op:softmax` and `fault:race`.
std::string symptom_of(const kernels::Failure& failure);
std::vector<std::string> tags_of(std::string_view op, const kernels::Failure& failure);

/// What past fixes say about the next. Each counts for more, the more its tags and symptom are like these.
class Precedents {
 public:
  /// `memory` must outlive it.
  Precedents(const Memory& memory, std::string_view op, const kernels::Failure& failure);

  /// Makes each past fix again wherever the file has the words that it replaced.
  void repeat(Draft& draft) const;

  /// What the edit's weight is to be multiplied by.
  double favour(const Change& change) const;

 private:
  struct Fix {
    Words before;
    std::string_view after;
    double likeness = 0;
  };

  std::vector<Fix> fixes_;
  std::map<std::string, double> exact_;
  std::map<std::string, double> patterns_;
  /// Phrases of lines that were right in the end, and those that a fix removed.
  std::unordered_map<std::size_t, double> sound_;
  std::unordered_map<std::size_t, double> faulty_;
};

}  // namespace grite::harness::editing
