#include "grite/import/format.h"

#include <fmt/format.h>

#include <array>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/import/beads_reader.h"
#include "grite/import/csv_reader.h"
#include "grite/import/decoding.h"
#include "grite/import/github_reader.h"
#include "grite/import/markdown_reader.h"
#include "grite/import/rust_export.h"
#include "grite/import/spelling.h"

namespace grite {

const Format& choose_format(const ImportOptions& options, std::string_view text) {
  // The first that fits is taken, and beads takes nearly all JSON.
  static constexpr std::array kFormats{&kRustFormat, &kGithubFormat, &kCsvFormat, &kMarkdownFormat,
                                       &kBeadsFormat};
  if (options.format.empty() && !starts_as_json(text)) {
    const std::string extension = ascii_lower(std::filesystem::path(options.file_name).extension().string());
    for (const Format* format : kFormats) {
      if (is_listed(extension, format->extensions)) return *format;
    }
  }
  std::vector<std::string_view> names;
  for (const Format* format : kFormats) {
    if (options.format.empty() ? format->detect(text) : format->name == options.format) return *format;
    names.push_back(format->name);
  }
  throw Error(Exit::bad_input,
              options.format.empty()
                  ? fmt::format("{} is in no format that grite can import", options.file_name)
                  : fmt::format("grite cannot import the format \"{}\"", options.format),
              fmt::format("--format takes: {}", fmt::join(names, ", ")));
}

}  // namespace grite
