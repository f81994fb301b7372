#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/gate/profile.h"

namespace grite::kernels::gate {

/// From the least to the greatest.
enum class Change : std::uint8_t { identical, constants_only, structural };

/// `constants only`
std::string_view name_of(Change change);

/// A kernel in two versions of a file, in one dtype.
struct Difference {
  std::optional<Element> dtype;
  /// Its newer name.
  std::string name;
  /// One is absent if the kernel or the dtype was added or removed.
  std::optional<Resources> before;
  std::optional<Resources> after;
  Change change = Change::identical;
  /// What differs: `code`, `attributes`, `arguments`, `launch`, `header` or `variables`; or `added`,
  /// `removed`.
  std::vector<std::string_view> parts;
  bool as_written = true;
};

/// Each side has a profile for each of its dtypes. As many launches are paired in order. Other kernels are
/// paired by name, then by code, and then in order.
std::vector<Difference> differences(std::span<const Profile> before, std::span<const Profile> after);

Change greatest_change(std::span<const Difference> all);

/// How much a figure may grow.
struct Allowance {
  /// Infinite: without limit.
  double amount = 0;
  bool is_percent = false;

  /// From `8`, `10%` or `any`.
  static std::optional<Allowance> parse(std::string_view text);
  bool admits(std::int64_t before, std::int64_t after) const;
};

struct Figure {
  /// In JSON and tables, and for a person.
  std::string_view key;
  std::string_view label;
  std::int64_t Resources::*member;
  /// The option that sets its Allowance, and its default.
  std::string_view option;
  std::string_view usual;
};

/// Registers are handed out 8 at a time, and each block has 1 KiB of shared memory set aside anyway.
constexpr std::array<Figure, 5> kFigures{{
    {"registers", "registers", &Resources::registers, "--registers", "8"},
    {"spill_bytes", "spills", &Resources::spill_bytes, "--spills", "0"},
    {"stack_bytes", "stack", &Resources::stack_bytes, "--stack", "0"},
    {"shared_bytes", "shared", &Resources::shared_bytes, "--shared", "1024"},
    {"instructions", "instructions", &Resources::instructions, "--instructions", "20%"},
}};

/// Whether `figure` grew past `allowance`. A kernel that was added can regress only in its spills.
bool has_regressed(const Difference& difference, const Figure& figure, const Allowance& allowance);

}  // namespace grite::kernels::gate
