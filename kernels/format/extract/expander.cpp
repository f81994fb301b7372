#include "kernels/format/extract/expander.h"

#include <algorithm>
#include <utility>

#include "grite/base/error.h"

namespace grite::kernels::extract {
namespace {

constexpr std::size_t kMostExpandedPieces = 4'000'000;
constexpr int kDeepestArgument = 200;

/// A long piece counts as several, so that the limit bounds memory too.
std::size_t cost_of(std::span<const Piece> pieces) {
  constexpr std::size_t kBytesAPiece = 32;
  std::size_t cost = 0;
  for (const Piece& piece : pieces) cost += 1 + (piece.text.size() / kBytesAPiece);
  return cost;
}

int parenthesis_step(const Piece& piece) {
  return static_cast<int>(piece == "(") - static_cast<int>(piece == ")");
}

Piece stringified(std::span<const Piece> argument) {
  std::string text = "\"";
  for (const char c : joined(argument)) text.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
  return {.text = text + '"'};
}

/// The index of the `)` for the `(` at `open`, or the size.
std::size_t closing_parenthesis(std::span<const Piece> pieces, std::size_t open) {
  for (int depth = 0; open < pieces.size(); ++open) {
    depth += parenthesis_step(pieces[open]);
    if (depth == 0) break;
  }
  return open;
}

}  // namespace

/// What is still to be read. An expansion is put in front, and its macro is open until it has been passed.
class Expander::Input {
 public:
  explicit Input(Pieces pieces) : rest_(std::move(pieces)) { std::ranges::reverse(rest_); }

  const Piece* peek() const { return rest_.empty() ? nullptr : &rest_.back(); }

  Piece take() {
    close_down_to(rest_.size());
    Piece piece = std::move(rest_.back());
    rest_.pop_back();
    return piece;
  }

  void insert(Macro& macro, Pieces expansion) {
    if (!rest_.empty()) rest_.back().is_spaced = true;
    macro.is_open = true;
    open_.emplace_back(rest_.size(), &macro);
    std::move(expansion.rbegin(), expansion.rend(), std::back_inserter(rest_));
  }

  /// The next piece is `(`. `place` grows to the `)`.
  std::vector<Pieces> take_arguments(const Macro& macro, Place& place) {
    std::vector<Pieces> arguments(1);
    for (int depth = parenthesis_step(take()); peek() != nullptr;) {
      Piece piece = take();
      place.end = std::max(place.end, piece.place.end);
      depth += parenthesis_step(piece);
      if (depth == 0) break;
      const bool takes_rest = macro.is_variadic && arguments.size() == macro.parameters->size();
      if (depth == 1 && piece == "," && !takes_rest) {
        arguments.emplace_back();
      } else {
        arguments.back().push_back(std::move(piece));
      }
    }
    arguments.resize(macro.parameters->size());
    return arguments;
  }

  void close_down_to(std::size_t size) {
    for (; !open_.empty() && open_.back().first >= size; open_.pop_back())
      open_.back().second->is_open = false;
  }

 private:
  Pieces rest_;
  std::vector<std::pair<std::size_t, Macro*>> open_;
};

void Expander::define(std::span<const Piece> line) {
  if (line.empty()) return;
  Macro macro{.text = joined(line)};
  std::size_t at = 1;
  if (line.size() > 1 && line[1] == "(" && !line[1].is_spaced) {
    macro.parameters.emplace();
    for (at = 2; at < line.size() && line[at] != ")"; ++at) {
      macro.is_variadic = line[at] == "...";
      if (macro.is_variadic && (line[at - 1] == "," || at == 2))
        macro.parameters->emplace_back("__VA_ARGS__");
      if (!macro.is_variadic && line[at] != ",") macro.parameters->push_back(line[at].text);
    }
    if (at++ == line.size()) return;
  }
  macro.body.assign(line.begin() + static_cast<std::ptrdiff_t>(at), line.end());
  macros[line[0].text] = std::move(macro);
}

void Expander::spend(std::size_t count, int depth) {
  spent_ += count;
  if (spent_ > kMostExpandedPieces || depth > kDeepestArgument)
    throw Error(Exit::bad_input, "its macros expand to too much");
}

Pieces Expander::expand(Pieces pieces, int depth) {
  Pieces output;
  Input input(std::move(pieces));
  while (input.peek() != nullptr) {
    Piece piece = input.take();
    const auto found = piece.is_final ? macros.end() : macros.find(piece.text);
    piece.is_final |= found != macros.end() && found->second.is_open;
    const bool is_called = input.peek() != nullptr && *input.peek() == "(";
    if (found == macros.end() || piece.is_final || (found->second.parameters && !is_called)) {
      output.push_back(std::move(piece));
      continue;
    }
    Macro& macro = found->second;
    const auto arguments =
        macro.parameters ? input.take_arguments(macro, piece.place) : std::vector<Pieces>();
    Pieces expansion = substitute(macro, macro.body, arguments, depth);
    for (Piece& part : expansion) part.place = piece.place;
    if (!expansion.empty()) expansion[0].is_spaced = true;
    input.insert(macro, std::move(expansion));
  }
  input.close_down_to(0);
  return output;
}

Pieces Expander::substitute(const Macro& macro, std::span<const Piece> body,
                            std::span<const Pieces> arguments, int depth) {
  const auto argument_at = [&](std::size_t at) -> const Pieces* {
    if (!macro.parameters || at >= body.size()) return nullptr;
    const auto found = std::ranges::find(*macro.parameters, body[at].text);
    return found == macro.parameters->end() ? nullptr : &arguments[found - macro.parameters->begin()];
  };
  Pieces result;
  bool has_left = false;
  bool follows_argument = false;
  for (std::size_t at = 0; at < body.size(); ++at) {
    if (body[at] == "##") continue;
    const bool is_pasted = at > 0 && body[at - 1] == "##";
    const Pieces* argument = argument_at(at);
    Pieces part{body[at]};
    if (body[at] == "#" && argument_at(at + 1) != nullptr) {
      part = {stringified(*argument_at(++at))};
    } else if (body[at] == "__VA_OPT__" && macro.is_variadic && at + 1 < body.size() && body[at + 1] == "(") {
      const std::size_t close = closing_parenthesis(body, at + 1);
      spend(close - at, depth);
      part = substitute(macro, body.subspan(at + 2, arguments.back().empty() ? 0 : close - at - 2), arguments,
                        depth + 1);
      at = close;
    } else if (argument != nullptr) {
      spend(cost_of(*argument), depth);
      const bool is_raw = is_pasted || (at + 1 < body.size() && body[at + 1] == "##");
      part = is_raw ? *argument : expand(*argument, depth + 1);
    }
    spend(cost_of(part), depth);
    if (!part.empty()) part[0].is_spaced |= argument != nullptr || follows_argument;
    follows_argument = argument != nullptr;
    const bool joins = is_pasted && has_left;
    has_left = joins || !part.empty();
    if (joins && result.back() == ",") {
      // `, ## __VA_ARGS__` loses its comma where there are none.
      if (part.empty()) result.pop_back();
      has_left = !part.empty();
    } else if (joins && !part.empty()) {
      spend(result.back().text.size() + part[0].text.size(), depth);
      result.back().text += part[0].text;
      result.back().is_final = false;
      part.erase(part.begin());
    }
    std::ranges::move(part, std::back_inserter(result));
  }
  return result;
}

}  // namespace grite::kernels::extract
