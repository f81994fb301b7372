#include "kernels/format/declarations.h"

#include <algorithm>

#include "kernels/format/extract/program.h"
#include "kernels/format/source_text.h"

namespace grite::kernels {

std::vector<SourceDeclaration> read_declarations(const std::filesystem::path& path,
                                                 const SourceOptions& options) {
  KernelFile kernel{.include_dirs = options.include_dirs, .defines = options.defines};
  kernel.options = options;
  kernel.real_path = std::filesystem::weakly_canonical(path);
  kernel.real_name = path;
  kernel.real_text = read_overridden(kernel.real_path, kernel.real_name, options);
  return read_declarations(kernel);
}

std::vector<SourceDeclaration> read_declarations(const KernelFile& kernel) {
  extract::Program program(kernel, {});
  const extract::Unit& unit = program.unit();
  const extract::Syntax& syntax = program.syntax();
  const extract::Selection selection = program.reach(kernel.launches);
  std::vector<SourceDeclaration> all;
  for (const extract::Node& node : syntax.nodes) {
    const auto pieces = std::span(unit.pieces).subspan(node.begin, node.end - node.begin);
    const extract::Place& first = pieces.front().place;
    SourceDeclaration declaration{.kind = node.kind,
                                  .names = node.names,
                                  .file = unit.files[first.file].path,
                                  .begin = first.begin,
                                  .line = static_cast<int>(first.line),
                                  .reached = selection.nodes.contains(&node)};
    const auto is_scope = [&](const extract::Scope& scope) {
      return std::ranges::count(scope.names, node.qualifier) > 0;
    };
    if (std::ranges::any_of(syntax.scopes, is_scope)) {
      declaration.scope = node.qualifier + "::";
    } else if (!node.qualifier.empty()) {
      declaration.names = {node.qualifier};
    }
    for (std::size_t at = node.scope; at != 0; at = syntax.scopes[at].parent) {
      std::string own;
      for (const std::string& name : syntax.scopes[at].names) own += name + "::";
      declaration.scope.insert(0, own);
    }
    extract::Pieces code;
    for (const extract::Piece& piece : pieces) {
      if (piece.place.file == first.file)
        declaration.end = std::max<std::size_t>(declaration.end, piece.place.end);
      if (!piece.is_directive()) code.push_back(piece);
    }
    declaration.tokens = tokenize(extract::joined(code));
    all.push_back(std::move(declaration));
  }
  return all;
}

}  // namespace grite::kernels
