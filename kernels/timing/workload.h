#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "kernels/ops/cases.h"
#include "kernels/oracle/comparison.h"

namespace grite::kernels {

constexpr std::int32_t kLeastDistinctRows = 4;

/// A large case whose reference is cheap: its rows are drawn at random from a few distinct ones.
class Workload {
 public:
  /// `rows` are those of `row_dims`. There are picks for `rounds` rounds. `op` must outlive this.
  Workload(const Op& op, Case test, const std::vector<std::size_t>& rows, std::size_t rounds);

  struct Part {
    Element element = Element::f32;
    /// 1 for a tensor that is not split.
    std::size_t rows = 1;
    std::size_t row_elements = 0;
    /// The distinct rows: of an input, or of an output.
    Bytes input;
    std::vector<Expected> expected;

    std::size_t row_bytes() const { return row_elements * size_of(element); }
  };

  const Case& test() const { return test_; }
  /// One for each of the op's tensors.
  const std::vector<Part>& parts() const { return parts_; }
  /// In round `n`, row `r` is the distinct row `picks()[r + n]`.
  const std::vector<std::int32_t>& picks() const { return picks_; }

  /// Each input read once and each output written once.
  double bytes() const;
  /// Two for each unit of the op's `work`, which counts multiply-adds.
  double flops() const;

  /// Rows that hold about `elements` elements: the first, the last, and one from each stretch between.
  std::vector<std::int32_t> sample_rows(std::size_t elements, std::uint64_t seed) const;
  /// Describes the first wrong element in `got`, which has `rows` of output `tensor`. Empty if there is none.
  std::string find_wrong(std::size_t tensor, std::span<const std::int32_t> rows, std::size_t round,
                         std::span<const std::byte> got) const;

 private:
  const Op& op_;
  Case test_;
  std::size_t rows_ = 1;
  std::vector<Part> parts_;
  std::vector<std::int32_t> picks_;
};

}  // namespace grite::kernels
