#include "kernels/format/extract/real_macros.h"

#include <algorithm>

#include "kernels/format/definitions.h"

namespace grite::kernels::extract {
namespace {

void add_alias(std::span<const Piece> words, const std::string& name, Macros& macros) {
  if (words.size() < 4 || name == "scalar_t") return;
  const bool is_typedef = words[0] == "typedef";
  if (!is_typedef && (words[0] != "using" || words[2] != "=")) return;
  const Tokens type =
      tokenize(joined(words.subspan(is_typedef ? 1 : 3, words.size() - (is_typedef ? 3 : 4))));
  if (std::ranges::all_of(type, is_identifier)) macros.by_name.emplace(name, Macros::Macro{.body = type});
}

}  // namespace

Macros read_real_macros(const Program& program, KernelFile& kernel) {
  const Unit& unit = program.unit();
  for (const Unit::File& file : unit.files) {
    if (file.path != kernel.path && file.path != kernel.real_path) kernel.headers[file.path] = file.text;
  }
  Macros macros;
  for (const auto& [name, macro] : unit.expander.macros) macros.define(macro.text);
  Pieces code;
  for (const Node& node : program.syntax().nodes) {
    const auto pieces = std::span(unit.pieces).subspan(node.begin, node.end - node.begin);
    if (node.names.size() == 1) add_alias(pieces, node.names[0], macros);
    // Launchers often size their grids with a function of one `return` that is not constexpr.
    const bool is_formula = node.body + 1 < node.end && unit.pieces[node.body + 1] == "return";
    if (node.is_function() && (!is_formula || node.kind == Node::Kind::kernel)) continue;
    if (node.is_function()) code.push_back({.text = "constexpr ", .is_spaced = true});
    std::ranges::remove_copy_if(pieces, std::back_inserter(code), &Piece::is_directive);
  }
  read_constants(tokenize(joined(code)), macros, kernel);
  // A dim of the op hides a constant, such as the `N` that sizes the file's own benchmark.
  std::erase_if(macros.by_name, [&](const auto& entry) {
    const Tokens& body = entry.second.body;
    return kernel.constants.contains(entry.first) && !body.empty() &&
           closing_bracket(body, 0) == body.size() - 1;
  });
  return macros;
}

}  // namespace grite::kernels::extract
