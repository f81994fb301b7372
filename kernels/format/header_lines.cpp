#include "kernels/format/header_lines.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/base/error.h"
#include "grite/base/text.h"

namespace grite::kernels {
namespace {

constexpr std::size_t kMostLinesOfAKind = 32;
constexpr std::size_t kMostScratchSizes = 256;

[[noreturn]] void malformed(const std::string& cause) {
  throw Error(Exit::bad_input, cause);
}

template <typename Item>
void append_line(std::vector<Item>& items, Item item) {
  if (items.size() == kMostLinesOfAKind)
    malformed(fmt::format("over {} lines of one kind", kMostLinesOfAKind));
  items.push_back(std::move(item));
}

Tokens listed_words(std::string_view value) {
  Tokens words = tokenize(value);
  std::erase_if(words, [](const std::string& word) { return word == "," || word == ";"; });
  if (words.empty()) malformed("the list is empty");
  return words;
}

void read_op(const HeaderLine& line, KernelFile& kernel) {
  std::string_view name = line.value;
  if (name.size() > 2 && name.starts_with('"') && name.ends_with('"')) name = name.substr(1, name.size() - 2);
  if (name.empty()) malformed("`op:` needs the name of an op, or a file");
  if (!kernel.op.empty() && kernel.op != name) {
    malformed(fmt::format("a second `op:`; the first is on line {}", kernel.op_line));
  }
  kernel.op = name;
  kernel.op_line = line.number;
}

void read_dtypes(const HeaderLine& line, KernelFile& kernel) {
  for (const std::string& word : listed_words(ascii_lower(line.value))) {
    const std::optional<Element> dtype = parse_element(word);
    if (!dtype || *dtype > Element::bf16) malformed(fmt::format("`{}` is not f32, f16 or bf16", word));
    if (std::ranges::count(kernel.dtypes, *dtype) == 0) kernel.dtypes.push_back(*dtype);
  }
}

std::array<Expression, 3> read_extent(std::span<const std::string> tokens) {
  const std::size_t open = !tokens.empty() && tokens[0] == "dim3" ? 1 : 0;
  const bool is_list = tokens.size() > open + 1 && (open == 1 || tokens[0] == "{");
  if (!is_list || closing_bracket(tokens, open) != tokens.size() - 1) return {Expression(spell(tokens))};
  const std::vector<Tokens> parts = split_at_commas(tokens.subspan(open + 1, tokens.size() - open - 2));
  if (parts.size() > 3) malformed("a dim3 has at most three sizes");
  std::array<Expression, 3> extent;
  for (std::size_t i = 0; i < parts.size(); ++i) extent[i] = Expression(spell(parts[i]));
  return extent;
}

void read_launch(const HeaderLine& line, KernelFile& kernel) {
  const std::size_t open = line.value.find("<<<");
  const std::size_t close = line.value.find(">>>", open);
  if (close == std::string_view::npos) malformed("a launch needs `<<<grid, block>>>`");
  Launch launch{.callee = std::string(trim(line.value.substr(0, open))), .line = line.number};
  const Tokens callee = tokenize(launch.callee);
  if (callee.empty()) malformed("the kernel's name is missing before `<<<`");

  const std::string_view call = trim(line.value.substr(close + 3));
  const Tokens arguments = tokenize(call);
  if (!call.starts_with('(') || !call.ends_with(')') ||
      closing_bracket(arguments, 0) != arguments.size() - 1) {
    malformed("`>>>` must be followed by the arguments in parentheses, and nothing else");
  }
  launch.arguments = trim(call.substr(1, call.size() - 2));
  // Both are handed to a compiler, where a statement would be host code.
  const auto is_statement = [](const std::string& token) { return token == ";" || token == "#"; };
  if (std::ranges::any_of(callee, is_statement) || std::ranges::any_of(arguments, is_statement)) {
    malformed("a launch is one call");
  }

  const auto parts =
      split_at_commas(line.macros.expand(tokenize(line.value.substr(open + 3, close - open - 3))));
  if (parts.size() < 2 || parts.size() > 4) {
    malformed("`<<<...>>>` takes a grid, a block and, if needed, the bytes of shared memory");
  }
  launch.grid = read_extent(parts[0]);
  launch.block = read_extent(parts[1]);
  if (parts.size() > 2) launch.shared_bytes = Expression(spell(parts[2]));
  append_line(kernel.launches, std::move(launch));
}

void read_requires(const HeaderLine& line, KernelFile& kernel) {
  for (const Tokens& part : split_at_commas(tokenize(line.value))) {
    append_line(kernel.requirements, {Expression(spell(line.macros.expand(part))), line.number, spell(part)});
  }
}

void read_scratch(const HeaderLine& line, KernelFile& kernel) {
  const Tokens tokens = tokenize(line.value);
  const auto open = std::ranges::find(tokens, "[");
  if (open - tokens.begin() < 2 || !is_identifier(open[-1]) || tokens.back() != "]") {
    malformed("a scratch buffer needs a type, a name and a size");
  }
  const std::string type = spell(line.macros.expand({tokens.begin(), open - 1}));
  const std::optional<Element> element = parse_element(type);
  if (!element && type != "scalar_t") {
    malformed(
        fmt::format("`{}` is not scalar_t, float, double, __half, __nv_bfloat16, int, unsigned, "
                    "long long or unsigned char",
                    type));
  }
  std::vector<Tokens> sizes;
  for (auto at = static_cast<std::size_t>(open - tokens.begin()); at < tokens.size();) {
    const std::size_t close = closing_bracket(tokens, at);
    if (tokens[at] != "[" || close == tokens.size()) malformed("a `scratch:` line declares one buffer");
    if (sizes.size() == kMostScratchSizes) malformed(fmt::format("over {} sizes", kMostScratchSizes));
    sizes.push_back(line.macros.expand({&tokens[at + 1], &tokens[close]}));
    at = close + 1;
  }
  std::string count = spell(sizes[0]);
  for (const Tokens& size : std::span(sizes).subspan(1))
    count = fmt::format("({}) * ({})", count, spell(size));
  append_line(kernel.scratch, {open[-1], element, Expression(count), line.number});
}

void read_zeroed(const HeaderLine& line, KernelFile& kernel) {
  for (const std::string& name : listed_words(line.value)) {
    if (!is_identifier(name)) malformed(fmt::format("`{}` is not the name of a buffer", name));
    append_line(kernel.zeroed, name);
  }
  kernel.zeroed_line = line.number;
}

constexpr std::array kHeaderKeys{
    HeaderKey{"op", "softmax", read_op},
    HeaderKey{"dtypes", "f32, f16, bf16", read_dtypes},
    HeaderKey{"launch", "softmax_rows<<<B * S, 256>>>(input, out, H)", read_launch},
    HeaderKey{"requires", "H % 4 == 0", read_requires},
    HeaderKey{"scratch", "float partial[B * S]", read_scratch},
    HeaderKey{"zeroed", "out", read_zeroed},
};

}  // namespace

std::span<const HeaderKey> header_keys() {
  return kHeaderKeys;
}

}  // namespace grite::kernels
