#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "kernels/backend/backend.h"
#include "kernels/cpu/outline.h"

// Many versions of a kernel as one translation unit. Each has a slot: a namespace, an entry, and a file name
// in the compiler's messages. The leading declarations that one has in common with the first are compiled
// once.

namespace grite::kernels::cpu {

/// For the preprocessor. The macros of a slot end with it.
std::string slot_source(std::size_t slot, const Layout& layout, const BatchMember& member, Element dtype);

/// The preprocessor's output, taken apart.
struct Expansion {
  /// What precedes the first slot.
  std::string head;
  /// Without line markers. A slot that has run into the next is missing.
  std::map<std::size_t, std::string> slots;
};

Expansion split_slots(std::string_view code);

/// The unit, from the declarations of each slot. Without `shares`, each slot has all of its own.
std::string merge_slots(std::string_view head, const std::map<std::size_t, std::vector<Declaration>>& slots,
                        bool shares);

/// The first error of each slot, from what the compiler `said`. Once an error has made the compiler lose its
/// place, the later ones are left out.
std::map<std::size_t, std::string> errors_by_slot(std::string_view said);

}  // namespace grite::kernels::cpu
