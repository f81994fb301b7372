#include "kernels/backend/cache.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sodium.h>
#include <sys/stat.h>

#include <algorithm>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "grite/os/file_lock.h"

namespace grite::kernels {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::minutes kRecentUse{10};

/// Marks the file as used now. False if there is none.
bool touch(const fs::path& path) {
  return ::utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0;
}

/// It also removes the folders of builds that were killed.
void evict(const fs::path& folder, std::uintmax_t most_bytes) {
  struct Entry {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path path;
  };
  const auto recent = fs::file_time_type::clock::now() - kRecentUse;
  std::vector<Entry> stale;
  std::uintmax_t total = 0;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const auto used = entry.last_write_time(error);
    if (error) continue;
    if (entry.is_directory(error) && used < recent) fs::remove_all(entry.path(), error);
    const std::uintmax_t bytes = entry.file_size(error);
    if (error) continue;
    total += bytes;
    if (used < recent) stale.push_back({used, bytes, entry.path()});
  }
  std::ranges::sort(stale, {}, &Entry::used);
  for (const Entry& entry : stale) {
    if (total <= most_bytes) break;
    if (fs::remove(entry.path, error)) total -= entry.bytes;
  }
}

fs::path find_compiler(const Environment& env) {
  const fs::path here = fs::current_path();
  if (const std::string chosen = env.get("GRITE_CXX"); !chosen.empty()) {
    const auto path = find_program(chosen, here, env);
    if (path && fs::is_regular_file(*path)) return *path;
    throw Error(Exit::environment, "cannot find the compiler " + chosen + ", which GRITE_CXX names");
  }
  for (const std::string& name : std::vector<std::string>{env.get("CXX"), "c++", "g++", "clang++"}) {
    const auto path = find_program(name, here, env);
    if (path && fs::is_regular_file(*path)) return *path;
  }
  throw Error(Exit::environment, "cannot find a C++ compiler",
              "install g++ or clang++, or name one in GRITE_CXX");
}

}  // namespace

std::string content_hash(const std::vector<std::string_view>& parts) {
  std::array<unsigned char, 16> digest{};
  crypto_generichash_state state;
  crypto_generichash_init(&state, nullptr, 0, digest.size());
  for (const std::string_view part : parts) {
    const std::uint64_t size = part.size();
    crypto_generichash_update(&state, reinterpret_cast<const unsigned char*>(&size), sizeof size);
    crypto_generichash_update(&state, reinterpret_cast<const unsigned char*>(part.data()), size);
  }
  crypto_generichash_final(&state, digest.data(), digest.size());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string content_hash(const KernelFile& kernel) {
  std::vector<std::string_view> parts{kernel.name, kernel.source};
  if (!kernel.real_path.empty()) parts.insert(parts.end(), {"source", kernel.real_text});
  for (const auto& [path, text] : kernel.headers) parts.insert(parts.end(), {"header", path.native(), text});
  for (const fs::path& folder : kernel.include_dirs) parts.insert(parts.end(), {"-I", folder.native()});
  for (const std::string& define : kernel.defines) parts.insert(parts.end(), {"-D", define});
  return content_hash(parts);
}

fs::path cached_file(const Host& host, const std::string& name,
                     const std::function<void(const fs::path&)>& build, std::uintmax_t most_bytes) {
  const fs::path folder = host.cache / "built";
  fs::path path = folder / name;
  if (touch(path)) return path;
  make_directories(folder, S_IRWXU);
  // The lock only saves building twice, so its file may be removed.
  const Removal lock_file(folder / (name + ".lock"));
  const FileLock lock = FileLock::acquire(lock_file.path());
  if (touch(path)) return path;
  const Removal aside(temporary_name(path));
  if (::mkdir(aside.path().c_str(), S_IRWXU) != 0) throw file_error("create", aside.path(), errno);
  const fs::path output = aside.path() / name;
  build(output);
  sync_path(output);
  if (::rename(output.c_str(), path.c_str()) != 0) throw file_error("create", path, errno);
  evict(folder, most_bytes);
  return path;
}

Environment bare_environment(const Environment& env) {
  Environment bare;
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"}) {
    if (const auto value = env.find(name)) bare.set(name, *value);
  }
  bare.set("LC_ALL", "C");
  return bare;
}

ProcessResult run_limited(const Environment& env, const std::vector<std::string>& argv, const fs::path& dir,
                          bool is_sanitized) {
  const std::string cap = is_sanitized ? "" : "ulimit -d 4194304 2>/dev/null; ";
  ProcessSpec spec{.argv = {"/bin/sh", "-c", cap + R"(ulimit -c 0; exec "$@")", "sh"},
                   .dir = dir,
                   .env = bare_environment(env),
                   .timeout = std::chrono::minutes{2},
                   .merge_streams = true,
                   .die_with_parent = true};
  spec.argv.insert(spec.argv.end(), argv.begin(), argv.end());
  spec.env.set("TMPDIR", dir.native());
  // Where `c++` is ccache in disguise, it would only keep a second copy.
  spec.env.set("CCACHE_DISABLE", "1");
  return run_process(spec);
}

HostCompiler::HostCompiler(const Host& host) : env_(host.env), path_(find_compiler(host.env)) {
  const ProcessResult result = run({"--version"}, host.cache);
  version_ = trim(std::string_view(result.out).substr(0, result.out.find('\n')));
  if (!result.ok()) {
    throw Error(Exit::environment, fmt::format("the compiler {} does not run: {}", path_.native(), version_),
                "name a working one in GRITE_CXX");
  }
  const FileStamp stamp = stamp_file(path_);
  identity_ = content_hash({path_.native(), result.out, fmt::format("{} {}", stamp.size, stamp.changed_ns)});
}

ProcessResult HostCompiler::run(const std::vector<std::string>& arguments, const fs::path& dir) const {
  std::vector<std::string> argv{path_.native()};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  return run_limited(env_, argv, dir);
}

}  // namespace grite::kernels
