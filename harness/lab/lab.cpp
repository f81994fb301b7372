#include "harness/lab/lab.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <future>
#include <thread>

#include "grite/base/text.h"
#include "grite/os/file.h"
#include "harness/cli/stop.h"

namespace grite::harness {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kRoomForALab = std::uintmax_t{1} << 30;
constexpr int kTriesToRemoveLab = 50;

/// No command starts housekeeping or a sync that nobody asked for.
constexpr std::string_view kLabConfig = R"([init]
	defaultBranch = main
[user]
	name = lab
	email = lab@example.invalid
[core]
	logAllRefUpdates = false
[gc]
	auto = 0
[maintenance]
	auto = false
[receive]
	autoGc = false
[fetch]
	unpackLimit = 16
[pack]
	threads = 1
[grite]
	syncInterval = off
)";

/// The wire is free, so the remote spends no time on making what it sends small.
constexpr std::string_view kLabRemoteConfig = "[pack]\n\twindow = 0\n\tcompression = 0\n";

fs::path place_for_labs() {
  const std::string chosen = Environment::of_process().get("TMPDIR");
  if (!chosen.empty()) return fs::absolute(chosen);
  constexpr const char* kMemory = "/dev/shm";
  std::error_code error;
  const bool roomy = fs::space(kMemory, error).available >= kRoomForALab && !error;
  return roomy && ::access(kMemory, W_OK | X_OK) == 0 ? kMemory : "/tmp";
}

fs::path make_lab_folder() {
  const fs::path place = place_for_labs();
  std::string name = place / "grite-lab-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw file_error("create a folder in", place, errno);
  return fs::canonical(name);
}

Environment lab_environment(const fs::path& dir, const LabOptions& options) {
  std::vector<std::string> entries = Environment::of_process().entries();
  std::erase_if(entries, [](std::string_view entry) {
    return entry.starts_with("GIT_") || entry.starts_with("GRITE_") || entry.starts_with("XDG_");
  });
  Environment env(std::move(entries));
  env.set("HOME", dir.native());
  env.set("LC_ALL", "C");
  env.set("TZ", "UTC");
  env.set("GIT_CONFIG_NOSYSTEM", "1");
  env.set("GIT_ATTR_NOSYSTEM", "1");
  env.set("GIT_CEILING_DIRECTORIES", dir.parent_path().native());
  if (!options.daemon) env.set("GRITE_NO_DAEMON", "1");
  return env;
}

/// A clone reaches the remote through this symbolic link.
fs::path wire_of(const Workplace& clone) {
  return clone.dir() / ".git" / "wire";
}

std::string config_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') quoted += '\\';
    quoted += c == '\n' ? 'n' : c;
  }
  return quoted + '"';
}

/// Loose objects and packs, but no index of a pack, and nothing of a push that is still arriving.
std::int64_t stored_bytes(const fs::path& objects) {
  std::int64_t bytes = 0;
  for (const auto& folder : fs::directory_iterator(objects)) {
    const std::string name = folder.path().filename();
    if (name.size() != 2 && name != "pack") continue;
    for (const auto& file : fs::directory_iterator(folder)) {
      if (name.size() == 2 || file.path().extension() == ".pack") bytes += stamp_file(file).size;
    }
  }
  return bytes;
}

/// All at once, since each stop spends most of its time waiting.
void stop_lab_daemons(const Workplace& lab) {
  const auto stop = [](const Workplace& clone) { return clone.ask({"daemon", "stop"}); };
  try {
    std::vector<std::future<Answer>> stops;
    for (const auto& clone : fs::directory_iterator(lab.dir() / "clones")) {
      if (fs::exists(clone.path() / ".git/grite/daemon.sock"))
        stops.push_back(std::async(std::launch::async, stop, lab.in(clone)));
    }
  } catch (const std::exception&) {
    // A daemon also exits once its repository is gone.
  }
}

/// The git of a killed agent, or a repack, may still be adding files.
void remove_lab_folder(const fs::path& dir) {
  for (int tries = 0; tries < kTriesToRemoveLab; ++tries) {
    std::error_code error;
    fs::remove_all(dir, error);
    if (!error) return;
    std::this_thread::sleep_for(Duration{20});
  }
}

}  // namespace

Lab::Lab(LabOptions options) : base_({}, {}) {
  dir_ = make_lab_folder();
  try {
    base_ = Workplace(dir_, lab_environment(dir_, options));
    replace_file(dir_ / ".gitconfig", kLabConfig);
    replace_file(dir_ / "git-trace", "");
    fs::create_directory(dir_ / "clones");
    base_.git({"init", "-q", "--bare", "--template=", "remote.git"});
    replace_file(dir_ / "remote.git/config", read_file(dir_ / "remote.git/config").append(kLabRemoteConfig));
  } catch (...) {
    remove_lab_folder(dir_);
    throw;
  }
}

Lab::~Lab() {
  stop_lab_daemons(base_);
  remove_lab_folder(dir_);
}

Workplace Lab::remote() const {
  return base_.in(dir_ / "remote.git");
}

Workplace Lab::clone(std::string_view name, Duration skew) const {
  throw_if_interrupted();
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  if (name.empty() || !std::ranges::all_of(name, is_plain))
    throw Error(Exit::bad_input, fmt::format("'{}' is no name for a clone", to_utf8(name)),
                "use letters, digits, - and _");
  Workplace clone = base_.in(dir_ / "clones" / name).as(name);
  if (!fs::create_directory(clone.dir()))
    throw Error(Exit::conflict, fmt::format("the lab has a clone named {} already", name),
                "pick another name");
  clone.git({"init", "-q", "--template="});
  const fs::path config = clone.dir() / ".git" / "config";
  replace_file(config, fmt::format("{}[remote \"origin\"]\n\turl = {}\n"
                                   "\tfetch = +refs/heads/*:refs/remotes/origin/*\n[user]\n\tname = {}\n",
                                   read_file(config), config_string(wire_of(clone).native()), name));
  heal(clone);
  if (skew != Duration{}) clone = clone.with("GRITE_CLOCK_SKEW", fmt::format("{}ms", skew.count()));
  return clone.with("GIT_TRACE", (dir_ / "git-trace").native());
}

Traffic Lab::traffic() const {
  Traffic traffic{.bytes = stored_bytes(dir_ / "remote.git" / "objects")};
  const std::string trace = read_file(dir_ / "git-trace");
  for (const std::string_view line : split(trace, '\n')) {
    if (line.find("trace: built-in: git receive-pack ") != std::string_view::npos) ++traffic.pushes;
    if (line.find("trace: built-in: git upload-pack ") != std::string_view::npos) ++traffic.fetches;
  }
  return traffic;
}

void cut_off(const Workplace& clone) {
  const fs::path wire = wire_of(clone);
  if (::unlink(wire.c_str()) != 0 && errno != ENOENT) throw file_error("remove", wire, errno);
}

void heal(const Workplace& clone) {
  const fs::path wire = wire_of(clone);
  if (::symlink("../../../remote.git", wire.c_str()) != 0 && errno != EEXIST)
    throw file_error("create", wire, errno);
}

}  // namespace grite::harness
