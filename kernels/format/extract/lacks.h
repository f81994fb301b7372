#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernels/format/extract/libraries.h"
#include "kernels/format/extract/syntax.h"
#include "kernels/format/extract/unit.h"

namespace grite::kernels::extract {

/// Which declarations cannot be compiled, for lack of a library or because they use the host's. One that
/// shares its name with what a kernel calls must not stand in the kernel's way, nor let another overload be
/// chosen in silence. So where only its body is at fault, its head stays.
class Lacks {
 public:
  enum class Fate : std::uint8_t { whole, head, dropped };
  struct Finding {
    Fate fate = Fate::whole;
    /// With no title, it is the host that is lacking.
    Lack lack;
  };

  /// Keeps references to all three.
  Lacks(const Unit& unit, const Syntax& syntax, const Platform& platform);

  /// For members too.
  Finding of(const Node& node) const;
  /// The library that the piece at `at` is a name of.
  const Library* library_at(std::size_t at) const;
  std::optional<Lack> lack_of(const Library& library) const;
  /// Those that declare it outside any class. A member that is defined outside counts for its class.
  std::span<const Node* const> declarations_of(std::string_view name) const;
  bool is_namespace(std::string_view name) const { return namespaces_.contains(name); }

 private:
  void index(const Node& node);
  bool judge(const Node& node, bool is_member);
  std::optional<Lack> first_lack(const Node& node, std::size_t begin, std::size_t end) const;
  std::optional<Lack> lack_at(const Node& node, std::size_t at) const;
  std::optional<Lack> inherited_lack(const Node& node, std::size_t at) const;
  const Piece& piece(std::size_t at) const;

  const Unit& unit_;
  const Platform& platform_;
  std::map<std::string, std::vector<const Node*>, std::less<>> by_name_;
  std::set<std::string, std::less<>> namespaces_;
  /// Whether -I has it, for each library that the unit includes.
  std::map<const Library*, bool> included_;
  std::map<const Node*, Finding> findings_;
  bool opens_std_ = false;
  Piece nothing_;
};

}  // namespace grite::kernels::extract
