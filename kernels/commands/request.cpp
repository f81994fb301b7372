#include "kernels/commands/request.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "grite/commands/render.h"
#include "kernels/format/macros.h"
#include "kernels/format/python_file.h"
#include "kernels/format/tokens.h"
#include "kernels/oracle/sweep.h"

namespace grite::kernels {
namespace {

namespace fs = std::filesystem;

/// Compiled code is loaded from the cache, so nobody else may be able to write there.
bool make_private(const fs::path& folder) {
  std::error_code fault;
  fs::create_directories(folder.parent_path(), fault);
  ::mkdir(folder.c_str(), 0700);
  struct stat status {};
  return ::lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 && ::access(folder.c_str(), W_OK) == 0;
}

fs::path cache_of(const Context& context) {
  const Environment& env = context.env();
  if (const std::string chosen = env.get("GRITE_CACHE"); !chosen.empty()) {
    fs::path folder = context.cwd() / chosen / "kernels";
    if (make_private(folder)) return folder;
    throw Error(Exit::environment, fmt::format("cannot use {} as a cache", folder.string()),
                "set GRITE_CACHE to a folder that only you can write to");
  }
  const std::string own = fmt::format("grite-kernels-{}", ::geteuid());
  for (const fs::path& folder : {fs::path(env.get("XDG_CACHE_HOME")) / "grite/kernels",
                                 fs::path(env.get("HOME")) / ".cache/grite/kernels",
                                 fs::path(env.get("TMPDIR")) / own, fs::path("/tmp") / own}) {
    if (folder.is_absolute() && make_private(folder)) return folder;
  }
  throw Error(Exit::environment, "there is no folder to keep compiled kernels in",
              "set GRITE_CACHE to a folder that only you can write to");
}

std::vector<std::string> kernels_under(const fs::path& folder, const std::string& name) {
  std::vector<std::string> names;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied), end;
       entry != end; ++entry) {
    const fs::path& path = entry->path();
    if (path.filename() == "site-packages") entry.disable_recursion_pending();
    if (path.filename().string().starts_with('.')) continue;
    if (path.extension() == ".cu" || declares_python_kernel(path))
      names.push_back((name / path.lexically_relative(folder)).string());
  }
  if (names.empty()) {
    throw Error(Exit::bad_input, fmt::format("there is no .cu file under {}, and no kernel in Python", name),
                "name a kernel file, or a folder of them; in a folder, a .py file needs an `# op:` line");
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace

Host host_of(const Context& context) {
  return {context.env(), cache_of(context)};
}

SourceOptions source_options_of(const Context& context) {
  SourceOptions options{.defines = context.args().all("-D")};
  for (const std::string& define : options.defines) {
    if (!is_identifier(macro_name(define)) || define.find_first_of("\r\n") != std::string::npos) {
      throw Error(Exit::bad_input, fmt::format("-D {} defines no macro", define),
                  "write -D NAME or -D NAME=VALUE");
    }
  }
  for (const std::string& name : context.args().all("-I")) {
    std::error_code absent;
    options.include_dirs.push_back(fs::canonical(context.cwd() / name, absent));
    if (!fs::is_directory(options.include_dirs.back(), absent)) {
      throw Error(Exit::bad_input, fmt::format("-I {} is no folder", name),
                  "name the folder that holds the headers");
    }
  }
  return options;
}

VerifyOptions verify_options_of(const Context& context) {
  const Arguments& args = context.args();
  VerifyOptions options{.op = args.get("--op")};
  if (args.get("--backend") == "gpu") options.backend = BackendChoice::gpu;
  if (args.get("--backend") == "cpu") options.backend = BackendChoice::cpu;
  if (options.op.find_first_of("./") != std::string::npos) options.op = context.cwd() / options.op;
  if (const auto seed = args.count("--seed")) options.seed = static_cast<std::uint64_t>(*seed);
  if (const auto cases = args.count("--cases")) options.cases = static_cast<std::size_t>(*cases);
  return options;
}

KernelFile with_chosen_dtypes(const Context& context, KernelFile kernel) {
  std::vector<Element> chosen;
  for (const std::string& word : context.args().all("--dtype")) {
    const std::optional<Element> dtype = parse_element(word);
    if (dtype && std::ranges::count(chosen, *dtype) == 0) chosen.push_back(*dtype);
  }
  if (!chosen.empty()) kernel.dtypes = std::move(chosen);
  return kernel;
}

std::vector<std::string> kernel_names_of(const Context& context) {
  return kernel_names_of(context, context.args().all("file"));
}

std::vector<std::string> kernel_names_of(const Context& context, const std::vector<std::string>& given) {
  std::vector<std::string> names;
  for (const std::string& name : given) {
    if (std::error_code absent;
        fs::is_directory(context.cwd() / name, absent) && !is_corpus_folder(context.cwd() / name)) {
      std::vector<std::string> found = kernels_under(context.cwd() / name, name);
      drop_plain_sources(found, context.cwd());
      std::ranges::move(found, std::back_inserter(names));
    } else {
      names.push_back(name);
    }
  }
  return names;
}

unsigned share_cores(std::size_t count, VerifyOptions& options) {
  // Each kernel on a GPU has a context of its own, which takes memory there.
  constexpr unsigned kMostAtOnce = 16;
  const unsigned at_once = std::min({core_count(), kMostAtOnce, static_cast<unsigned>(count)});
  options.threads = std::max(2U, core_count() / at_once);
  return at_once;
}

std::string replay_command(const Context& context, const std::string& file, const Failure& failure) {
  std::string line = fmt::format("grite kernel replay {} --case {}",
                                 shell_word(file.starts_with('-') ? "./" + file : file), failure.test);
  const std::string backend = failure.backend == "python" ? context.args().get("--backend") : failure.backend;
  if (!backend.empty()) line += " --backend " + backend;
  for (const std::string_view flag : {"-C", "--op", "--dtype", "-I", "-D"}) {
    for (const std::string& value : context.args().all(flag))
      line += fmt::format(" {} {}", flag, shell_word(value));
  }
  return line;
}

}  // namespace grite::kernels
