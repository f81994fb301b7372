#include "harness/tune/variants.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "grite/base/error.h"
#include "harness/tune/knobs.h"

namespace grite::harness {
namespace {

constexpr std::int64_t kWarp = 32;
/// Pairs of groups grow with the square of this.
constexpr std::size_t kMostGroups = 24;

/// Numerals that are scaled together.
struct Group {
  std::set<Knob::Role> roles;
  std::vector<Numeral> numerals;
  /// 0 where the numbers most likely mean one thing, and all of it.
  int doubt = 0;

  bool has(Knob::Role role) const { return roles.contains(role); }
  void take(const Knob& knob) { numerals.insert(numerals.end(), knob.numerals.begin(), knob.numerals.end()); }
};

/// A group, times 2 to the power of `shift`.
struct Turn {
  const Group* group;
  int shift;
};

struct Move {
  std::vector<Turn> turns;
  /// Lower is tried sooner.
  double rank = 0;
};

bool leads(const Knob& knob) {
  return knob.role < Knob::Role::extent;
}

/// Adds `group` with the extents that follow `value`, and again with the plain code that may.
void add_with_followers(std::vector<Group>& groups, Group group, std::int64_t value,
                        const std::vector<Knob>& knobs) {
  const bool is_block = group.has(Knob::Role::block);
  const Group bare = group;
  for (const Knob& knob : knobs) {
    if (knob.role == Knob::Role::extent && (knob.value == value || (is_block && knob.value * kWarp == value)))
      group.take(knob);
  }
  groups.push_back(group);
  if (group.numerals.size() > bare.numerals.size()) groups.emplace_back(bare).doubt += 2;
  for (const Knob& knob : knobs) {
    const bool is_alike = knob.value == value || (is_block && knob.value * 2 == value && knob.value != kWarp);
    if (knob.role == Knob::Role::code && is_alike && value > 2 && value != kWarp) group.take(knob);
  }
  if (group.numerals.size() > groups.back().numerals.size()) groups.push_back(group);
}

/// All knobs of one value, and each knob alone.
std::vector<Group> groups_of(const std::vector<Knob>& knobs) {
  std::map<std::int64_t, std::vector<const Knob*>> by_value;
  for (const Knob& knob : knobs) {
    if (leads(knob)) by_value[knob.value].push_back(&knob);
  }
  std::vector<Group> groups;
  for (const auto& [value, alike] : by_value) {
    Group all;
    for (const Knob* knob : alike) {
      all.roles.insert(knob->role);
      all.take(*knob);
      if (alike.size() > 1) groups.push_back({{knob->role}, knob->numerals, 3});
    }
    // Code usually takes a side of 32 for a warp.
    if (value == kWarp && all.roles == std::set{Knob::Role::block}) all.doubt = 2;
    add_with_followers(groups, all, value, knobs);
  }
  std::ranges::stable_sort(groups, {}, &Group::doubt);
  groups.resize(std::min(groups.size(), kMostGroups));
  return groups;
}

/// A block that grows, or a thread that does more, needs fewer blocks; a tile's threads go with its square.
void add_pairs(std::vector<Move>& moves, const Group& lead, const Group& other, int shift, double rank) {
  const bool is_grid = other.has(Knob::Role::grid);
  const bool is_block = other.has(Knob::Role::block);
  const bool is_tile = lead.has(Knob::Role::grid) && lead.has(Knob::Role::constant);
  rank += other.doubt;
  const auto add = [&](int times, double more) {
    moves.push_back({{{&lead, shift}, {&other, times * shift}}, rank + more});
  };
  if (is_grid || is_block) add(1, is_grid && !is_block ? 0 : 2);
  if (!is_block || is_grid || !lead.has(Knob::Role::constant)) return;
  add(2, is_tile ? 0 : 3);
  add(-2, 1.5);
  add(-1, 2);
}

std::vector<Move> moves_of(const std::vector<Group>& groups) {
  constexpr std::array<std::pair<int, double>, 5> kShifts{{{1, 0}, {2, 0.2}, {-1, 0.6}, {3, 0.8}, {-2, 1.2}}};
  std::vector<Move> moves;
  for (const auto& [shift, rank] : kShifts) {
    for (const Group& lead : groups) {
      moves.push_back({{{&lead, shift}}, rank + lead.doubt});
      for (const Group& other : groups) {
        if (&other != &lead && !lead.has(Knob::Role::unroll))
          add_pairs(moves, lead, other, shift, rank + lead.doubt);
      }
    }
  }
  return moves;
}

/// Nothing if a number does not divide, or two turns share one.
std::optional<std::string> turned(std::string source, const Move& move) {
  std::map<std::size_t, std::pair<std::size_t, std::int64_t>, std::greater<>> edits;
  for (const auto& [group, shift] : move.turns) {
    for (const Numeral& numeral : group->numerals) {
      const std::int64_t under = numeral.is_one_under ? 1 : 0;
      const double value = std::ldexp(static_cast<double>(numeral.value + under), shift);
      if (value != std::floor(value)) return std::nullopt;
      if (!edits.try_emplace(numeral.offset, numeral.length, static_cast<std::int64_t>(value) - under).second)
        return std::nullopt;
    }
  }
  for (const auto& [offset, edit] : edits) source.replace(offset, edit.first, std::to_string(edit.second));
  return source;
}

std::string name_of(const Move& move) {
  constexpr std::array<std::string_view, 4> kRoleNames{"block", "grid", "constant", "unroll"};
  std::set<std::string> parts;
  for (const auto& [group, shift] : move.turns) {
    for (const Knob::Role role : group->roles)
      parts.insert(fmt::format("{}{}{}", kRoleNames.at(static_cast<std::size_t>(role)), shift > 0 ? '*' : '/',
                               1 << std::abs(shift)));
  }
  return fmt::format("move:{}", fmt::join(parts, "+"));
}

/// From -1, if the move has always been slower, to 1.
double experience(const Memory& memory, const std::string& move, const std::string& op) {
  double sum = 0;
  double weight = 1;
  for (const Attempt& pair : memory.pairs) {
    const bool is_timed = pair.result == AttemptResult::faster || pair.result == AttemptResult::slower;
    if (!is_timed || std::ranges::count(pair.tags, move) == 0) continue;
    const double likeness = std::ranges::count(pair.tags, "op:" + op) > 0 ? 3 : 1;
    sum += pair.result == AttemptResult::faster ? likeness : -likeness;
    weight += likeness;
  }
  return sum / weight;
}

/// 0 if it depends on the shape.
std::int64_t block_threads(const kernels::KernelFile& kernel, const kernels::Launch& launch) {
  try {
    std::int64_t threads = 1;
    for (const kernels::Expression& side : launch.block)
      threads *= std::min<std::int64_t>(side.evaluate(kernel.constants), 1 << 20);
    return threads;
  } catch (const Error&) {
    return 0;
  }
}

bool is_worth_trying(const kernels::KernelFile& kernel, const kernels::KernelFile& variant) {
  constexpr std::int64_t kLargestBlock = 1024;
  const auto constant = [](const kernels::KernelFile& file, const std::string& name) {
    return file.constants.contains(name) ? file.constants.at(name) : 0;
  };
  for (std::size_t i = 0; i < kernel.requirements.size(); ++i) {
    const kernels::Expression& condition = kernel.requirements[i].condition;
    if (condition.text() != variant.requirements.at(i).condition.text()) return false;
    for (const std::string& name : condition.names()) {
      if (constant(kernel, name) != constant(variant, name)) return false;
    }
  }
  for (std::size_t i = 0; i < kernel.launches.size(); ++i) {
    const std::int64_t threads = block_threads(variant, variant.launches.at(i));
    const bool had_whole_warps = block_threads(kernel, kernel.launches[i]) % kWarp == 0;
    if (threads > kLargestBlock || (had_whole_warps && threads % kWarp != 0)) return false;
  }
  return true;
}

std::optional<kernels::KernelFile> parsed_like(const kernels::KernelFile& kernel, const std::string& source) {
  try {
    return kernels::parse_kernel_file(source, kernel.name, kernel.path,
                                      {kernel.include_dirs, kernel.defines});
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<TunedVariant> tuned_variants(const kernels::KernelFile& kernel, const Memory& memory) {
  constexpr double kWeightOfExperience = 1.5;
  constexpr std::size_t kMostVariants = 96;
  const std::vector<Group> groups = groups_of(find_knobs(kernel));
  std::vector<Move> moves = moves_of(groups);
  std::map<std::string, double> known;
  for (Move& move : moves) {
    const auto [entry, is_new] = known.try_emplace(name_of(move));
    if (is_new) entry->second = experience(memory, entry->first, kernel.op);
    move.rank -= kWeightOfExperience * entry->second;
  }
  std::ranges::stable_sort(moves, {}, &Move::rank);
  std::set<std::string> seen;
  std::vector<TunedVariant> variants;
  for (const Move& move : moves) {
    const std::optional<std::string> source = turned(kernel.source, move);
    if (!source) continue;
    const std::string digest = candidate_digest(*source);
    if (memory.tried.contains(digest) || !seen.insert(digest).second) continue;
    std::optional<kernels::KernelFile> variant = parsed_like(kernel, *source);
    if (variant && is_worth_trying(kernel, *variant))
      variants.push_back({std::move(*variant), name_of(move)});
    if (variants.size() == kMostVariants) break;
  }
  return variants;
}

}  // namespace grite::harness
