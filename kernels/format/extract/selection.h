#pragma once

#include <set>
#include <span>

#include "kernels/format/extract/lacks.h"

namespace grite::kernels::extract {

/// What launches reach. Names are followed, not types, so it may hold overloads that are never called.
struct Selection {
  std::set<const Node*> nodes;
  /// For each piece of the unit.
  std::vector<bool> is_kept;
  /// The first pieces of bodies that a `;` stands for.
  std::set<std::size_t> stubs;
  /// Reached, but left without a definition.
  std::map<std::string, Lack> lacking;
  /// Those that the kept pieces name.
  std::set<const Library*> libraries;
};

/// `launches` are the callees and arguments, with macros expanded.
Selection select(const Unit& unit, const Syntax& syntax, const Lacks& lacks, std::span<const Piece> launches);

}  // namespace grite::kernels::extract
