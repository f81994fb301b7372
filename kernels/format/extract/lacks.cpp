#include "kernels/format/extract/lacks.h"

#include <algorithm>

namespace grite::kernels::extract {
namespace {

/// Most declarations follow what they use, so few rounds are needed. What is left, the compiler reports.
constexpr int kMostRounds = 4;

}  // namespace

Lacks::Lacks(const Unit& unit, const Syntax& syntax, const Platform& platform)
    : unit_(unit), platform_(platform) {
  for (const Scope& scope : syntax.scopes) namespaces_.insert(scope.names.begin(), scope.names.end());
  for (const Unit::Include& include : unit.includes) {
    if (const Library* library = library_of_header(include.name)) included_[library] |= include.is_found;
  }
  for (const Node& node : syntax.nodes) index(node);
  bool has_changed = true;
  for (int round = 0; has_changed && round < kMostRounds; ++round) {
    has_changed = false;
    for (const Node& node : syntax.nodes) has_changed |= judge(node, false);
  }
}

const Piece& Lacks::piece(std::size_t at) const {
  return at < unit_.pieces.size() ? unit_.pieces[at] : nothing_;
}

void Lacks::index(const Node& node) {
  opens_std_ |= piece(node.begin + 1) == "namespace" && piece(node.begin + 2) == "std";
  if (!node.qualifier.empty() && !is_namespace(node.qualifier))
    return by_name_[node.qualifier].push_back(&node);
  for (const std::string& name : node.names) by_name_[name].push_back(&node);
}

std::span<const Node* const> Lacks::declarations_of(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::span<const Node* const>() : found->second;
}

Lacks::Finding Lacks::of(const Node& node) const {
  const auto found = findings_.find(&node);
  return found == findings_.end() ? Finding() : found->second;
}

std::optional<Lack> Lacks::lack_of(const Library& library) const {
  using enum Library::Supply;
  const bool is_found = included_.contains(&library) && included_.at(&library);
  if (library.supply == everywhere || (library.supply == gpu_only && platform_.is_gpu) ||
      (library.supply == on_request && is_found))
    return std::nullopt;
  return Lack{std::string(library.title), library.supply == gpu_only     ? Lack::Remedy::gpu
                                          : library.supply == on_request ? Lack::Remedy::include
                                                                         : Lack::Remedy::none};
}

const Library* Lacks::library_at(std::size_t at) const {
  const std::string& word = piece(at).text;
  if (!is_identifier(word) || matches(piece(at - 1).text, ". ->")) return nullptr;
  if (word == "cuda" && piece(at + 1) == "::" && piece(at + 2) == "std")
    return library_of_header("cuda/std/");
  const bool is_opened =
      piece(at - 1) == "namespace" || (piece(at - 1) == "=" && piece(at - 3) == "namespace");
  if (piece(at + 1) == "::" || is_opened) {
    // The user's code may add to a library's namespace, or have one of the same name.
    bool is_own = !declarations_of(word).empty() || (piece(at + 1) != "::" && is_namespace(word)) ||
                  (piece(at - 1) == "::" && is_name(piece(at - 2)));
    for (std::size_t next = at + 1; is_namespace(word) && piece(next) == "::"; next += 2)
      is_own |= !declarations_of(piece(next + 1).text).empty();
    for (const Library& library : libraries()) {
      if (!is_own && matches(word, library.namespaces)) return &library;
    }
  }
  for (const Library& library : libraries()) {
    // Only the toolkit's own names are distinct enough to be told without an #include.
    const bool is_likely = library.supply <= Library::Supply::gpu_only || included_.contains(&library);
    if (is_likely && matches(word, library.names) && declarations_of(word).empty()) return &library;
  }
  return nullptr;
}

std::optional<Lack> Lacks::inherited_lack(const Node& node, std::size_t at) const {
  const std::string& word = piece(at).text;
  const auto declarations = declarations_of(word);
  if (declarations.empty() || std::ranges::count(node.names, word) > 0) return std::nullopt;
  const bool is_called = matches(piece(at + 1).text, "( <");
  const bool is_device_code = node.kind <= Node::Kind::device_function;
  std::optional<Lack> lack;
  for (const Node* declaration : declarations) {
    const Finding finding = of(*declaration);
    const bool is_host_only = declaration->kind == Node::Kind::host_function ||
                              (declaration->kind == Node::Kind::variable && !declaration->is_visible);
    // A function's parameters and locals often have the names of other things.
    const bool is_meant = declaration->kind == Node::Kind::type ||
                          (declaration->is_function() && is_called) ||
                          (node.kind == Node::Kind::variable && !node.is_field);
    if (!is_meant || (is_host_only && is_device_code)) return std::nullopt;
    if (!is_host_only && finding.fate != Fate::dropped &&
        (finding.fate != Fate::head || declaration->kind != Node::Kind::type))
      return std::nullopt;
    if (!lack || lack->title.empty()) lack = finding.lack;
  }
  for (std::size_t before = node.begin; before < at; ++before) {
    if (matches(piece(before).text, "typename class using") && piece(before + 1) == word &&
        piece(before + 2) != "::")
      return std::nullopt;
  }
  return lack;
}

std::optional<Lack> Lacks::lack_at(const Node& node, std::size_t at) const {
  const std::string& word = piece(at).text;
  if (!is_identifier(word) || matches(piece(at - 1).text, ". ->")) return std::nullopt;
  if (!platform_.is_gpu && matches(word, "asm __asm __asm__")) {
    const std::size_t code = at + (piece(at + 1) == "(" ? 2 : 3);
    // An empty one is a fence for the compiler.
    if (piece(code) != "\"\"") return Lack{"inline PTX", Lack::Remedy::gpu};
  }
  if (const Library* library = library_at(at)) return lack_of(*library);
  const bool is_standard = (piece(at - 1) == "::" && piece(at - 2) == "std") ||
                           (opens_std_ && (piece(at + 1) == "<" || is_name(piece(at + 1))));
  if (declarations_of(word).empty() && is_host_name(word, is_standard)) return Lack{};
  return inherited_lack(node, at);
}

std::optional<Lack> Lacks::first_lack(const Node& node, std::size_t begin, std::size_t end) const {
  std::optional<Lack> host;
  for (std::size_t at = begin; at < end; ++at) {
    std::optional<Lack> lack = lack_at(node, at);
    if (lack && !lack->title.empty()) return lack;
    if (lack) host = std::move(lack);
  }
  // A kernel that uses the host's things is wrong, and the compiler says where.
  const bool is_kernel_code =
      node.kind == Node::Kind::kernel || (node.kind == Node::Kind::device_function && begin == node.body);
  return is_kernel_code ? std::nullopt : host;
}

bool Lacks::judge(const Node& node, bool is_member) {
  const Fate before = of(node).fate;
  if (before == Fate::dropped) return false;
  bool has_changed = false;
  const std::optional<Lack> in_head = first_lack(node, node.begin, node.body);
  std::optional<Lack> in_body =
      first_lack(node, node.body, node.members.empty() ? node.end : node.members[0].begin);
  for (const Node& member : node.members) {
    has_changed |= judge(member, true);
    if (!in_body && member.is_field && of(member).fate != Fate::whole) in_body = of(member).lack;
  }
  if (!in_head && !in_body) return has_changed;
  const bool is_plain_class = node.names.size() == 1 && piece(node.end - 2) == "}" && !node.members.empty();
  const bool keeps_head =
      !in_head && (is_member || node.qualifier.empty()) && (node.is_function() || is_plain_class);
  const bool head_says_more = in_head && (!in_body || !in_head->title.empty());
  findings_[&node] = {keeps_head ? Fate::head : Fate::dropped, head_says_more ? *in_head : *in_body};
  return has_changed || of(node).fate != before;
}

}  // namespace grite::kernels::extract
