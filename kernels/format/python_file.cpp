#include "kernels/format/python_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <nlohmann/json.hpp>

#include "grite/base/text.h"
#include "kernels/format/header_lines.h"
#include "kernels/format/source_text.h"
#include "kernels/format/tokens.h"

namespace grite::kernels {
namespace {

constexpr auto kPythonKeys = std::to_array<std::string_view>({"op", "dtypes", "requires"});

/// The quotes of the long string that is open after `line`, given those that were open before it.
std::string_view open_quotes_after(std::string_view line, std::string_view open) {
  constexpr auto kQuotes = std::to_array<std::string_view>({R"(""")", "'''", "\"", "'"});
  for (std::size_t at = 0; at < line.size() && (!open.empty() || line[at] != '#'); ++at) {
    const auto is_here = [&](std::string_view quotes) { return line.substr(at).starts_with(quotes); };
    if (line[at] == '\\') {
      ++at;
    } else if (!open.empty() && is_here(open)) {
      at += std::exchange(open, {}).size() - 1;
    } else if (const auto* quotes = std::ranges::find_if(kQuotes, is_here);
               open.empty() && quotes != kQuotes.end()) {
      open = *quotes;
      at += open.size() - 1;
    }
  }
  return open.size() == 1 ? "" : open;
}

/// A line that starts outside any string.
struct PythonLine {
  int number = 0;
  std::string_view text;

  /// For `# key: value` at the margin, both. Else neither.
  std::pair<std::string_view, std::string_view> header() const {
    const std::size_t colon = text.find(':');
    if (!text.starts_with('#') || colon == std::string_view::npos) return {};
    const std::string_view value = text.substr(colon + 1);
    return {trim(text.substr(1, colon - 1)), trim(value.substr(0, value.find(" #")))};
  }
};

std::vector<PythonLine> python_lines(std::string_view source) {
  std::vector<PythonLine> lines;
  std::string_view open;
  for (int number = 1; !source.empty(); ++number) {
    const std::string_view text = source.substr(0, source.find('\n'));
    source.remove_prefix(std::min(text.size() + 1, source.size()));
    if (open.empty()) lines.push_back({number, text});
    open = open_quotes_after(text, open);
  }
  return lines;
}

/// `BLOCK = 128`, which `requires:` may use, and around which sizes are tried.
void note_python_constant(std::string_view line, KernelFile& kernel) {
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos) return;
  const std::string name(trim(line.substr(0, std::min(equals, line.find(':')))));
  const std::string_view digits =
      trim(line.substr(0, line.find('#')).substr(std::min(equals + 1, line.find('#'))));
  std::int64_t value = 0;
  const auto [end, fault] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (fault == std::errc() && end == digits.data() + digits.size() && is_identifier(name) &&
      std::ranges::none_of(name, [](unsigned char c) { return std::islower(c) != 0; })) {
    kernel.constants.emplace(name, value);
  }
}

/// Whether `typed` differs from `key` only in case or in a final s.
bool is_python_slip(std::string_view typed, std::string_view key) {
  const std::string lower = ascii_lower(typed);
  return lower == key || lower + 's' == key || lower == std::string(key) + 's';
}

void read_python_header(const PythonLine& line, KernelFile& kernel) {
  const auto [typed, value] = line.header();
  const Macros none;
  for (const HeaderKey& key : header_keys()) {
    if (std::ranges::count(kPythonKeys, key.name) == 0 || !is_python_slip(typed, key.name)) continue;
    const std::string example = fmt::format("for example: # {}: {}", key.name, key.example);
    KernelFile unused;
    try {
      key.read({value, line.number, none}, typed == key.name ? kernel : unused);
    } catch (const Error& error) {
      if (typed != key.name) return;  // Prose.
      throw error_at(kernel.name, line.number, error.what(), example);
    }
    const bool is_prose = (key.name == "op" && !is_identifier(std::string(value))) ||
                          (key.name == "requires" && value.find_first_of("<>=") == std::string_view::npos);
    if (typed == key.name || is_prose) return;
    throw error_at(kernel.name, line.number,
                   fmt::format("`{}:` starts no header line; did you mean `{}:`?", typed, key.name), example);
  }
}

/// An empty object if there is none. `json::value` would copy it, by a recursion as deep as its nesting.
const nlohmann::json& part_of_meta(const nlohmann::json& meta, const char* name) {
  static const auto kNone = nlohmann::json::object();
  return meta.contains(name) ? meta.at(name) : kNone;
}

/// A schema is named for its op or for a family of them. Then the op is that of the reference that it uses.
std::string op_in_meta(const nlohmann::json& meta) {
  if (meta.contains("op")) return meta.at("op");
  std::string op = part_of_meta(meta, "op_schema").value("name", "");
  if (op.empty() || op == "elementwise" || op == "reduce_last")
    op = std::filesystem::path(meta.value("reference", "")).parent_path().filename();
  if (op.ends_with("_triton")) op.resize(op.rfind('_'));
  return op == "flash_attention" ? "attention" : op;
}

Element dtype_in_meta(const std::string& word) {
  if (word == "float32") return Element::f32;
  if (word == "float16") return Element::f16;
  if (word == "bfloat16") return Element::bf16;
  throw Error(Exit::bad_input, fmt::format("`{}` is not float32, float16 or bfloat16", word));
}

void read_meta(KernelFile& kernel) {
  const std::string name = std::filesystem::path(kernel.name).replace_filename("meta.json");
  const std::string text = decode_source(read_source(kernel.path.parent_path() / "meta.json", name), name);
  constexpr const char* kHint = "docs/kernel-python.md lists the fields of a meta.json";
  try {
    const auto meta = nlohmann::json::parse(text);
    kernel.python->needs_gpu = meta.value("requires_gpu", false);
    kernel.python->input_names = meta.value("input_names", std::vector<std::string>());
    if (kernel.op.empty()) kernel.op = op_in_meta(meta);
    const bool has_own_dtypes = !kernel.dtypes.empty();
    const nlohmann::json& tolerances = part_of_meta(meta, "tolerances");
    for (const std::string& word : meta.value("dtypes", std::vector<std::string>())) {
      const Element dtype = dtype_in_meta(word);
      if (!has_own_dtypes && std::ranges::count(kernel.dtypes, dtype) == 0) kernel.dtypes.push_back(dtype);
      if (tolerances.contains(word) && tolerances.at(word).is_number())
        kernel.python->tolerances[dtype] = tolerances.at(word);
    }
  } catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    throw error_at(name, 0, cause.substr(cause.find(' ') + 1), kHint);
  } catch (const Error& error) {
    throw error_at(name, 0, error.what(), kHint);
  }
}

}  // namespace

bool is_corpus_folder(const std::filesystem::path& path) {
  std::error_code absent;
  return std::filesystem::exists(path / "kernel.py", absent) &&
         std::filesystem::exists(path / "meta.json", absent);
}

bool declares_python_kernel(const std::filesystem::path& path) {
  if (path.extension() != ".py") return false;
  if (path.filename() == "kernel.py" && is_corpus_folder(path.parent_path())) return true;
  try {
    const std::string source = decode_source(read_source(path, path), path);
    return std::ranges::any_of(python_lines(source), [](const PythonLine& line) {
      const auto [key, value] = line.header();
      return key == "op" && value.find(' ') == std::string_view::npos;
    });
  } catch (const Error&) {
    return false;
  }
}

KernelFile parse_python_file(std::string_view bytes, const std::string& name,
                             const std::filesystem::path& path) {
  KernelFile kernel{.name = name, .path = path, .source = decode_source(bytes, name)};
  kernel.python.emplace();
  for (const PythonLine& line : python_lines(kernel.source)) {
    read_python_header(line, kernel);
    note_python_constant(line.text, kernel);
  }
  if (path.filename() == "kernel.py" && is_corpus_folder(path.parent_path())) read_meta(kernel);
  if (kernel.dtypes.empty()) kernel.dtypes = {Element::f32};
  return kernel;
}

}  // namespace grite::kernels
