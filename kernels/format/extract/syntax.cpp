#include "kernels/format/extract/syntax.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/format/extract/unit.h"

namespace grite::kernels::extract {
namespace {

using Kind = Node::Kind;

constexpr int kDeepestClass = 32;
constexpr std::string_view kAttributes =
    "__attribute__ __declspec __launch_bounds__ __maxnreg__ __cluster_dims__ __align__ __builtin_align__ "
    "alignas decltype typeof __typeof__ noexcept throw requires explicit";
constexpr std::string_view kKeywords =
    "auto bool char class concept const consteval constexpr constinit double enum extern false final float "
    "friend inline int long mutable namespace operator override return short signed sizeof static "
    "static_assert struct template true typedef typename union unsigned using virtual void volatile "
    "__global__ __device__ __host__ __shared__ __constant__ __managed__ __forceinline__ __noinline__ "
    "__inline__ __restrict__ __restrict";

bool is_like_macro(const Piece& piece) {
  return is_name(piece) && std::ranges::none_of(piece.text, [](char c) { return c >= 'a' && c <= 'z'; });
}

/// The pieces, with the partner of each opening bracket.
class Text {
 public:
  Text(std::span<const Piece> pieces, Pieces& errors) : pieces_(pieces), partners_(pieces.size()) {
    std::vector<std::size_t> open;
    const auto complain = [&](std::size_t at) {
      if (errors.empty())
        errors.push_back(complaint(pieces[at].place, fmt::format("this {} has no partner", pieces[at].text)));
    };
    for (std::size_t at = 0; at < pieces.size(); ++at) {
      partners_[at] = at;
      if (pieces[at].text.starts_with("#error")) errors.push_back(pieces[at]);
      if (pieces[at].text.size() != 1) continue;
      if (std::string_view("([{").find(pieces[at].text[0]) != std::string_view::npos) open.push_back(at);
      const std::size_t kind = std::string_view(")]}").find(pieces[at].text[0]);
      if (kind == std::string_view::npos) continue;
      if (open.empty() || pieces[open.back()].text[0] != "([{"[kind]) {
        complain(open.empty() || kind != 2 ? at : open.back());
      } else {
        partners_[open.back()] = at;
        open.pop_back();
      }
    }
    if (!open.empty()) complain(open.back());
  }

  std::size_t size() const { return pieces_.size(); }
  /// An empty piece outside the text.
  const Piece& operator[](std::size_t at) const { return at < size() ? pieces_[at] : nothing_; }
  /// `at` itself for any other piece.
  std::size_t partner(std::size_t at) const { return at < size() ? partners_[at] : at; }

 private:
  std::span<const Piece> pieces_;
  std::vector<std::size_t> partners_;
  Piece nothing_;
};

/// Reads one declaration, by the pieces that no bracket encloses.
class NodeReader {
 public:
  NodeReader(const Text& text, std::size_t begin, int depth)
      : text_(text), at_(begin), depth_(depth), node_{.begin = begin} {}

  Node read() && {
    if (stands_alone()) {
      node_.body = node_.end =
          text_[at_ + 1] == "(" && is_name(text_[at_]) ? text_.partner(at_ + 1) + 1 : at_ + 1;
      return std::move(node_);
    }
    while (at_ < text_.size() && (at_ == node_.begin || text_[at_] != "}")) {
      const bool goes_on = is_function_ ? read_after_parameters() : read_head();
      at_ = text_.partner(at_) + 1;
      if (!goes_on) break;
    }
    node_.end = std::min(at_, text_.size());
    if (node_.body == 0) node_.body = node_.end;
    classify();
    return std::move(node_);
  }

 private:
  /// A directive, a label such as `public:`, or the use of an unknown macro that has its line to itself.
  bool stands_alone() {
    if (text_[at_].is_directive() || text_[at_] == ";") return true;
    if (matches(text_[at_].text, "public private protected")) return ++at_ > 0;
    if (!is_like_macro(text_[at_])) return false;
    const std::size_t last = text_[at_ + 1] == "(" ? text_.partner(at_ + 1) : at_;
    const Piece& next = text_[last + 1];
    return next.place.line != text_[last].place.line &&
           matches(next.text,
                   "namespace template typedef using struct class enum static extern __global__ }");
  }

  bool has(std::string_view words) const {
    return std::ranges::any_of(keywords_, [&](std::string_view keyword) { return matches(keyword, words); });
  }

  void declare() {
    if (!last_.empty()) node_.names.emplace_back(std::exchange(last_, {}));
  }

  bool read_head() {
    const Piece& piece = text_[at_];
    if (piece == ";") {
      declare();
      return false;
    }
    if (piece == "<" && (is_name(text_[at_ - 1]) || text_[at_ - 1] == "template")) {
      ++angles_;
    } else if (piece == ">" && angles_ > 0) {
      --angles_;
    } else if (angles_ == 0 && part_ == Part::declarator) {
      read_declarator(piece);
    } else if (angles_ == 0 && piece == "{" && part_ == Part::bases) {
      read_braces();
    } else if (angles_ == 0 && piece == "," && part_ == Part::value) {
      part_ = Part::declarator;
    }
    return true;
  }

  void read_declarator(const Piece& piece) {
    const bool is_called = text_[at_ + 1] == "(";
    const bool is_unknown_attribute = is_called && is_like_macro(piece) &&
                                      is_identifier(text_[text_.partner(at_ + 1) + 1].text) &&
                                      !matches(text_[text_.partner(at_ + 1) + 1].text, "const noexcept");
    if (is_called && (matches(piece.text, kAttributes) || is_unknown_attribute)) {
      ++at_;
    } else if (is_name(piece) || piece == "operator") {
      const bool is_qualified = text_[at_ - 1] == "::" || (text_[at_ - 1] == "~" && text_[at_ - 2] == "::");
      node_.qualifier = is_qualified && !has("using") ? last_ : "";
      last_ = piece.text;
      if (piece == "operator" && !has("using")) skip_operator_name();
    } else if (is_identifier(piece.text)) {
      keywords_.push_back(piece.text);
    } else if (piece == "(") {
      read_parentheses();
    } else if (matches(piece.text, "= , : {") || (piece == "[" && text_[at_ + 1] != "[")) {
      declare();
      if (piece == "=") part_ = Part::value;
      if (piece == "{") read_braces();
      if (piece == ":" && has("struct class enum")) {
        part_ = Part::bases;
        node_.body = at_;
      }
    }
  }

  void skip_operator_name() {
    if (text_[at_ + 1] == "(") at_ += 2;
    while (at_ + 1 < text_.size() && !matches(text_[at_ + 1].text, "( ; {")) ++at_;
    declare();
    is_function_ = true;
  }

  void read_parentheses() {
    if (matches(text_[at_ + 1].text, "* &")) {
      // `R (*name)(...)`
      for (std::size_t at = at_; at < text_.partner(at_) && text_[at] != "["; ++at) {
        if (is_name(text_[at])) last_ = text_[at].text;
      }
      declare();
      part_ = Part::value;
    } else if (!last_.empty()) {
      declare();
      const std::string& first = text_[at_ + 1].text;
      const bool is_initializer = !first.empty() && first[0] >= '0' && first[0] <= '9';
      is_function_ = !has("typedef") && !is_initializer;
    }
  }

  void read_braces() {
    part_ = Part::declarator;
    const std::size_t close = text_.partner(at_);
    if (std::exchange(has_braces_, true) || !has("struct class union enum")) return;
    if (node_.body == 0) node_.body = at_;
    for (std::size_t at = at_ + 1; at < close && depth_ < kDeepestClass;) {
      if (has("enum")) {
        if (!has("class struct") && matches(text_[at - 1].text, "{ ,")) node_.names.push_back(text_[at].text);
        at = text_.partner(at) + 1;
      } else {
        node_.members.push_back(NodeReader(text_, at, depth_ + 1).read());
        at = node_.members.back().end;
      }
    }
  }

  bool read_after_parameters() {
    const Piece& piece = text_[at_];
    if (matches(piece.text, "default delete") && text_[at_ - 1] == "=") keywords_.emplace_back("__device__");
    if (matches(piece.text, "__device__ __global__")) keywords_.push_back(piece.text);
    const bool is_initializer = node_.body != 0 && (is_name(text_[at_ - 1]) || text_[at_ - 1] == ">");
    if (node_.body == 0 && (piece == ":" || piece == "{")) node_.body = at_;
    return piece != ";" && (piece != "{" || is_initializer);
  }

  void classify() {
    const std::size_t first = node_.begin + (text_[node_.begin] == "extern" ? 1 : 0);
    const bool is_instantiation = text_[first] == "template" && text_[first + 1] != "<";
    if (is_instantiation || has("static_assert") || (has("using") && has("namespace"))) {
      node_.names.clear();
    } else if (is_function_) {
      node_.kind = has("__global__")                       ? Kind::kernel
                   : has("__device__ constexpr consteval") ? Kind::device_function
                                                           : Kind::host_function;
    } else if (has("struct class union enum typedef using namespace concept")) {
      const bool is_bare = !has_braces_ && text_[node_.end - 1] == ";" && !has("typedef using") && depth_ > 0;
      node_.kind = Kind::type;
      node_.is_field = is_bare && !has("friend static");
    } else {
      node_.kind = Kind::variable;
      node_.is_visible = has("const constexpr __device__ __constant__ __managed__ __shared__");
      node_.is_field = !has("static");
    }
  }

  enum class Part : std::uint8_t { declarator, bases, value };

  const Text& text_;
  std::size_t at_;
  int depth_;
  Node node_;
  std::vector<std::string_view> keywords_;
  std::string_view last_;
  Part part_ = Part::declarator;
  int angles_ = 0;
  bool is_function_ = false;
  bool has_braces_ = false;
};

std::optional<Scope> scope_at(const Text& text, std::size_t begin) {
  Scope scope{.begin = begin, .open = begin + 2};
  if (text[begin] != "extern" || !text[begin + 1].text.starts_with('"')) {
    if (text[begin + (text[begin] == "inline" ? 1 : 0)] != "namespace") return std::nullopt;
    for (scope.open = begin; scope.open < text.size() && !matches(text[scope.open].text, "{ = ;");
         scope.open = text.partner(scope.open) + 1) {
      if (is_name(text[scope.open])) scope.names.push_back(text[scope.open].text);
    }
  }
  if (text[scope.open] != "{") return std::nullopt;
  scope.close = text.partner(scope.open);
  return scope;
}

}  // namespace

bool is_name(const Piece& piece) {
  return is_identifier(piece.text) && !matches(piece.text, kKeywords) && !matches(piece.text, kAttributes);
}

Syntax parse(std::span<const Piece> pieces) {
  Syntax syntax{.scopes = {{.close = pieces.size()}}};
  const Text text(pieces, syntax.errors);
  std::size_t current = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (current != 0 && at >= syntax.scopes[current].close) {
      at = std::max(at, syntax.scopes[current].close + 1);
      current = syntax.scopes[current].parent;
    } else if (std::optional<Scope> scope = scope_at(text, at)) {
      scope->parent = std::exchange(current, syntax.scopes.size());
      at = scope->open + 1;
      syntax.scopes.push_back(std::move(*scope));
    } else {
      Node node = NodeReader(text, at, 0).read();
      node.scope = current;
      at = node.end;
      if (text[node.begin] != ";") syntax.nodes.push_back(std::move(node));
    }
  }
  return syntax;
}

}  // namespace grite::kernels::extract
