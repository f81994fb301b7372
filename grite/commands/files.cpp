#include "grite/commands/files.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>

#include "grite/os/file.h"

namespace grite {
namespace {

constexpr std::size_t kReadChunk = std::size_t{64} << 10;

Error too_large(const std::string& name, std::size_t limit) {
  return {Exit::bad_input, fmt::format("{} is larger than the limit of {} MiB", name, limit >> 20U),
          "split it into smaller files"};
}

/// The user chose the name, so a failure is a fault of the input.
Error unusable_file(std::string_view action, const std::string& name, int code) {
  return {Exit::bad_input,
          fmt::format("cannot {} {}: {}", action, name, std::generic_category().message(code)),
          "check the name; it is relative to the current directory, or to that of -C"};
}

void fill_file(const Fd& file, const std::string& name, const std::function<void(Output&)>& writer) {
  Output output([&](std::string_view text) { write_all(file.get(), text, name); });
  writer(output);
  output.flush();
}

Fd open_argument(const std::filesystem::path& path, int flags, const std::string& name) {
  Fd file(::open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file) throw unusable_file(flags == O_RDONLY ? "read" : "write", name, errno);
  return file;
}

}  // namespace

void stream_argument_file(const Context& context, const std::string& name,
                          const std::function<void(std::string_view)>& take) {
  const Fd file = name == "-" ? Fd() : open_argument(context.cwd() / name, O_RDONLY, name);
  std::vector<char> chunk(kReadChunk);
  const auto read = [&] {
    if (!file) return context.console().read(chunk);
    for (;;) {
      const ssize_t count = ::read(file.get(), chunk.data(), chunk.size());
      if (count >= 0) return static_cast<std::size_t>(count);
      if (errno != EINTR) throw unusable_file("read", name, errno);
    }
  };
  while (const std::size_t count = read()) take({chunk.data(), count});
}

std::string read_argument_file(const Context& context, const std::string& name, std::size_t limit) {
  if (name != "-" && static_cast<std::size_t>(stamp_file(context.cwd() / name).size) > limit)
    throw too_large(name, limit);
  std::string bytes;
  stream_argument_file(context, name, [&](std::string_view piece) {
    if (bytes.size() + piece.size() > limit) throw too_large(name == "-" ? "standard input" : name, limit);
    bytes += piece;
  });
  return bytes;
}

std::filesystem::path write_argument_file(const Context& context, const std::string& name,
                                          const std::function<void(Output&)>& writer) {
  namespace fs = std::filesystem;
  fs::path path = context.cwd() / name;
  std::error_code ignored;
  const fs::file_status before = fs::status(path, ignored);
  // A pipe or a device is there to be written to, and must not be replaced.
  if (fs::exists(before) && !fs::is_regular_file(before)) {
    fill_file(open_argument(path, O_WRONLY, name), name, writer);
    return path;
  }

  path = fs::weakly_canonical(path);
  const fs::path aside = temporary_name(path);
  const Fd file = open_argument(aside, O_WRONLY | O_CREAT | O_EXCL, name);
  try {
    if (fs::exists(before)) fs::permissions(aside, before.permissions());
    fill_file(file, name, writer);
    sync_path(aside);
    fs::rename(aside, path);
  } catch (...) {
    fs::remove(aside, ignored);
    throw;
  }
  return path;
}

}  // namespace grite
