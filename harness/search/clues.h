#pragma once

#include <array>
#include <map>
#include <set>
#include <unordered_map>

#include "harness/search/change.h"
#include "kernels/oracle/verify.h"

namespace grite::harness::editing {

/// What the output would have to be multiplied by, if that is a round number; else 0.
double ratio_of(const kernels::Failure& failure);

/// What a failure and the file itself say about where the fault is, and of what kind.
class Clues {
 public:
  Clues(const Draft& draft, const kernels::Failure& failure);

  /// What the edit's weight is to be multiplied by.
  double favour(const Edit& edit, const Change& change) const;

 private:
  void suspect_lines(const kernels::Failure& failure);
  double by_place(const Edit& edit) const;
  double by_words(const Edit& edit, const Change& change) const;
  double by_habit(const Change& change) const;

  const Draft& draft_;
  std::array<double, 7> aspects_;
  /// By line, and for the lines that are not named.
  std::map<int, double> lines_;
  double elsewhere_ = 1;
  std::unordered_map<std::size_t, int> phrases_;
  /// The file's functions that nothing calls.
  std::set<std::string_view> uncalled_;
};

}  // namespace grite::harness::editing
