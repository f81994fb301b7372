#include "kernels/format/extract/selection.h"

#include <algorithm>

namespace grite::kernels::extract {
namespace {

class Selector {
 public:
  Selector(const Unit& unit, const Syntax& syntax, const Lacks& lacks)
      : pieces_(unit.pieces), syntax_(syntax), lacks_(lacks) {
    result_.is_kept.resize(pieces_.size());
  }

  Selection select(std::span<const Piece> launches) && {
    for (std::size_t at = 0; at < launches.size(); ++at) {
      const bool is_called = at + 1 < launches.size() && matches(launches[at + 1].text, "( < {");
      if (is_called) launched_.insert(launches[at].text);
      reach(launches[at].text);
    }
    while (!queue_.empty()) {
      drain();
      for (const Node& node : syntax_.nodes) {
        if (!result_.nodes.contains(&node) && comes_along(node)) take(node);
      }
    }
    return std::move(result_);
  }

 private:
  using Kind = Node::Kind;
  using Fate = Lacks::Fate;

  void reach(const std::string& name) {
    if (is_identifier(name) && name != "operator" && reached_.insert(name).second) queue_.push_back(name);
  }

  void drain() {
    while (!queue_.empty()) {
      const std::string name = std::move(queue_.back());
      queue_.pop_back();
      const auto declarations = lacks_.declarations_of(name);
      const bool names_kernel = std::ranges::count(declarations, Kind::kernel, &Node::kind) > 0;
      for (const Node* node : declarations) {
        bool is_for_device = node->kind != Kind::variable || node->is_visible;
        if (node->kind == Kind::kernel) is_for_device = is_launched(*node);
        // A launch's arguments may call a host function, which is then compiled for the device.
        if (node->kind == Kind::host_function) is_for_device = is_launched(*node) && !names_kernel;
        note_lack(*node);
        if (is_for_device) take(*node);
      }
    }
  }

  bool is_launched(const Node& node) const {
    return !node.names.empty() && launched_.contains(node.names[0]);
  }

  void note_lack(const Node& node) {
    const auto [fate, lack] = lacks_.of(node);
    if (fate == Fate::whole || lack.title.empty()) return;
    for (const std::string& name : node.names) {
      // Overloads may lack different things, and only the compiler knows which is called.
      Lack& known = result_.lacking.emplace(name, lack).first->second;
      if (known.title.find(lack.title) != std::string::npos) continue;
      known.title += " or " + lack.title;
      if (known.remedy != lack.remedy) known.remedy = Lack::Remedy::none;
    }
  }

  void take(const Node& node) {
    if (lacks_.of(node).fate == Fate::dropped || !result_.nodes.insert(&node).second) return;
    keep(node);
    for (std::size_t at = node.scope; at != 0; at = syntax_.scopes[at].parent) {
      const Scope& scope = syntax_.scopes[at];
      for (std::size_t piece = scope.begin; piece <= scope.open; ++piece) result_.is_kept[piece] = true;
      result_.is_kept[scope.close] = true;
      for (const std::string& name : scope.names) {
        if (open_namespaces_.insert(name).second) queue_.emplace_back();
      }
    }
  }

  void keep(const Node& node) {
    note_lack(node);
    const Fate fate = lacks_.of(node).fate;
    if (fate == Fate::dropped) return;
    if (fate == Fate::head) {
      result_.stubs.insert(node.body);
      return keep(node.begin, node.body);
    }
    std::size_t at = node.begin;
    for (const Node& member : node.members) {
      keep(std::exchange(at, member.end), member.begin);
      if (member.kind != Kind::host_function || is_launched(member)) keep(member);
    }
    keep(at, node.end);
  }

  void keep(std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) {
      result_.is_kept[at] = true;
      if (const Library* library = lacks_.library_at(at)) result_.libraries.insert(library);
      if (at == 0 || !matches(pieces_[at - 1].text, ". ->")) reach(pieces_[at].text);
    }
  }

  /// Whether all the names of the user in these pieces, or all the types, are kept already.
  bool adds_nothing(std::size_t begin, std::size_t end, bool only_types) const {
    return std::all_of(&pieces_[begin], &pieces_[begin] + (end - begin), [&](const Piece& piece) {
      const auto declarations = lacks_.declarations_of(piece.text);
      const auto is_settled = [&](const Node* node) {
        return result_.nodes.contains(node) || (only_types && node->kind != Kind::type);
      };
      return declarations.empty() || std::ranges::any_of(declarations, is_settled);
    });
  }

  /// For what is used without being named.
  bool comes_along(const Node& node) const {
    const Piece& first = pieces_[node.begin];
    if (first.text.starts_with("#pragma pack")) return true;
    if (first == "static_assert") return checks_kept_code(node);
    if (node.kind == Kind::device_function && node.names == std::vector<std::string>{"operator"}) {
      const bool is_member = !node.qualifier.empty() && !lacks_.is_namespace(node.qualifier);
      return !is_member && adds_nothing(node.begin, node.body, true);
    }
    if (first != "using" || node.end - node.begin < 4 || pieces_[node.begin + 1] != "namespace") return false;
    const std::string& name = pieces_[node.end - 2].text;
    if (lacks_.is_namespace(name)) return open_namespaces_.contains(name);
    for (std::size_t at = node.begin; at < node.end; ++at) {
      if (lacks_.library_at(at) != nullptr) return true;
    }
    return name == "std" || !lacks_.declarations_of(name).empty();
  }

  bool checks_kept_code(const Node& node) const {
    const auto is_known = [&](const Piece& piece) {
      return !is_name(piece) || reached_.contains(piece.text);
    };
    return adds_nothing(node.begin, node.end, false) &&
           std::all_of(&pieces_[node.begin], &pieces_[node.end - 1], is_known);
  }

  const Pieces& pieces_;
  const Syntax& syntax_;
  const Lacks& lacks_;
  Selection result_;
  std::set<std::string> launched_;
  std::set<std::string> reached_;
  /// Those of which something is kept.
  std::set<std::string> open_namespaces_;
  std::vector<std::string> queue_;
};

}  // namespace

Selection select(const Unit& unit, const Syntax& syntax, const Lacks& lacks,
                 std::span<const Piece> launches) {
  return Selector(unit, syntax, lacks).select(launches);
}

}  // namespace grite::kernels::extract
