#include "kernels/format/extract/program.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "grite/base/text.h"
#include "kernels/format/macros.h"
#include "kernels/format/source_text.h"

namespace grite::kernels::extract {
namespace {

/// Puts each piece on the line that it came from.
class Writer {
 public:
  explicit Writer(const Unit& unit) : unit_(unit) {}

  void write(const Piece& piece) {
    constexpr std::uint32_t kLongestGap = 8;
    constexpr std::uint32_t kDeepestIndent = 200;
    const Place& place = piece.place;
    if (piece.is_directive() && !text.ends_with('\n')) break_line();
    if (file_ != place.file || place.line < line_ || place.line > line_ + kLongestGap) {
      text += line_directive(static_cast<int>(place.line), unit_.files[place.file].path);
      file_ = place.file;
      line_ = place.line;
    }
    while (line_ < place.line) break_line();
    const std::uint32_t spaces = piece.is_spaced ? 1 : 0;
    text.append(text.ends_with('\n') ? std::min(place.column, kDeepestIndent) : spaces, ' ')
        .append(piece.text);
    line_ += static_cast<std::uint32_t>(std::ranges::count(piece.text, '\n'));
    if (piece.is_directive()) break_line();
  }

  std::string text;

 private:
  void break_line() {
    text += '\n';
    ++line_;
  }

  const Unit& unit_;
  std::optional<std::uint32_t> file_;
  std::uint32_t line_ = 0;
};

Pieces pieces_of(std::span<const Launch> launches) {
  std::string text;
  for (const Launch& launch : launches) text += fmt::format("{}({});", launch.callee, launch.arguments);
  return lex(text);
}

}  // namespace

Program::Program(const KernelFile& kernel, const Platform& platform)
    : defines_(kernel.defines),
      platform_(platform),
      unit_(read_unit(kernel, platform)),
      syntax_(parse(unit_.pieces)),
      lacks_(unit_, syntax_, platform_) {}

std::string Program::callee_of(const Launch& launch) {
  std::string name;
  for (const Piece& piece : unit_.expander.expand(lex(launch.callee))) {
    if (piece == "<") break;
    if (is_name(piece)) name = piece.text;
  }
  return name;
}

std::optional<Lack> Program::need_of(const std::string& callee) const {
  const auto declarations = lacks_.declarations_of(callee);
  const bool has_kernel = std::ranges::count(declarations, Node::Kind::kernel, &Node::kind) > 0;
  std::optional<Lack> need;
  for (const Node* node : declarations) {
    if (node->body == node->end || (has_kernel && node->kind != Node::Kind::kernel)) continue;
    need = lacks_.of(*node).lack;
    if (need->title.empty()) return std::nullopt;
  }
  return need;
}

void Program::check_callee(const Launch& launch) {
  const std::string callee = callee_of(launch);
  const auto declarations = lacks_.declarations_of(callee);
  const auto is_kernel = [](const Node* node) { return node->kind == Node::Kind::kernel; };
  if (!syntax_.errors.empty() || std::ranges::any_of(declarations, is_kernel) || need_of(callee)) return;
  // A syntax error may hide a kernel, and the compiler says more of that.
  for (const Node& node : syntax_.nodes) {
    const std::span<const Piece> all = std::span(unit_.pieces).subspan(node.begin, node.end - node.begin);
    if (std::count(all.begin(), all.end(), "__global__") > (is_kernel(&node) ? 1 : 0) &&
        !node.names.empty() && std::count(all.begin(), all.end(), callee) > 0)
      return;
  }
  std::set<std::string> kernels;
  for (const Node& node : syntax_.nodes) {
    if (is_kernel(&node)) kernels.insert(node.names.begin(), node.names.end());
  }
  throw Error(Exit::bad_input, fmt::format("`{}` is no `__global__` function", callee),
              kernels.empty() ? "it has none; one under an #if may need -D or a `// define:` line"
                              : fmt::format("its kernels are: {}", fmt::join(kernels, ", ")));
}

Selection Program::reach(std::span<const Launch> launches) {
  Pieces used = pieces_of(launches);
  std::ranges::move(unit_.expander.expand(used), std::back_inserter(used));
  return select(unit_, syntax_, lacks_, used);
}

std::string Program::includes(const Selection& selection) const {
  std::vector<std::string_view> headers;
  bool uses_std = false;
  for (std::size_t at = 0; at < unit_.pieces.size(); ++at) {
    if (!selection.is_kept[at]) continue;
    uses_std |= unit_.pieces[at] == "std";
    if (uses_std) headers.push_back(standard_header_of(unit_.pieces[at].text));
  }
  for (const Library* library : selection.libraries) {
    std::ranges::copy(split(library->entry_headers, ' '), std::back_inserter(headers));
    for (const Unit::Include& include : unit_.includes) {
      if (library_of_header(include.name) == library && !matches(include.name, library->host_headers))
        headers.emplace_back(include.name);
    }
  }
  std::string text;
  std::set<std::string_view> seen{""};
  for (const std::string_view header : headers) {
    if (seen.insert(header).second) text += fmt::format("#include <{}>\n", header);
  }
  // The text has them expanded, and may have undefined them.
  for (const std::string& define : defines_) text += fmt::format("#undef {}\n", macro_name(define));
  return text;
}

std::string Program::launch_macros(std::span<const Launch> launches) const {
  std::string text;
  std::set<std::string> seen;
  for (Pieces left = pieces_of(launches); !left.empty();) {
    const auto macro = unit_.expander.macros.find(left.back().text);
    left.pop_back();
    if (macro == unit_.expander.macros.end() || !seen.insert(macro->first).second) continue;
    text += fmt::format("\n#undef {}\n#define {}", macro->first, macro->second.text);
    left.insert(left.end(), macro->second.body.begin(), macro->second.body.end());
  }
  return text + '\n';
}

std::vector<Lack> Program::unseen() const {
  std::vector<Lack> all;
  for (const Node& node : syntax_.nodes) {
    const Lack lack = lacks_.of(node).lack;
    if (node.names.empty() && unit_.pieces[node.begin] == "using" && !lack.title.empty() &&
        std::ranges::count(all, lack.title, &Lack::title) == 0)
      all.push_back(lack);
  }
  for (const Unit::Include& include : unit_.includes) {
    if (library_of_header(include.name) == nullptr && !is_system_header(include.name))
      all.push_back({fmt::format("<{}>", include.name), Lack::Remedy::include});
  }
  return all;
}

DeviceCode::Extraction Program::extract(std::span<const Launch> launches) {
  Writer writer(unit_);
  if (!syntax_.errors.empty()) {
    writer.write(syntax_.errors[0]);
    return {.text = std::move(writer.text)};
  }
  for (const Launch& launch : launches) {
    const std::string callee = callee_of(launch);
    if (const auto need = need_of(callee))
      return {.text = fmt::format("#error it needs {}\n", need->title), .need = {{callee, *need}}};
  }
  const Selection selection = reach(launches);
  for (std::size_t at = 0; at < unit_.pieces.size(); ++at) {
    if (selection.is_kept[at]) writer.write(unit_.pieces[at]);
    if (selection.stubs.contains(at)) writer.write({.text = ";", .place = unit_.pieces[at].place});
  }
  DeviceCode::Extraction result{.text = includes(selection) + writer.text + launch_macros(launches),
                                .lacking = selection.lacking,
                                .unseen = unseen()};
  for (const Library* library : selection.libraries) result.libraries.emplace_back(library->title);
  for (const Node& node : syntax_.nodes) result.declared.insert(node.names.begin(), node.names.end());
  return result;
}

}  // namespace grite::kernels::extract
