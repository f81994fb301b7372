#include "kernels/gpu/worker/nvrtc.h"

#include <fmt/format.h>

#include "grite/os/file.h"
#include "kernels/gpu/prelude.h"
#include "kernels/gpu/protocol.h"
#include "kernels/gpu/shared_library.h"

namespace grite::kernels::gpu {
namespace {

constexpr int kCompilationFailed = 6;

/// One of a program's results, by the two functions that give its size and its bytes.
std::string fetch(const SharedLibrary& nvrtc, void* program, const std::string& function) {
  std::size_t size = 0;
  nvrtc.find<int(void*, std::size_t*)>((function + "Size").c_str())(program, &size);
  std::string bytes(size, '\0');
  if (size > 0) nvrtc.find<int(void*, char*)>(function.c_str())(program, bytes.data());
  return bytes;
}

void* create_program(const SharedLibrary& nvrtc, const std::filesystem::path& source) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const StubHeader& stub : stub_headers()) {
    names.push_back(stub.name);
    texts.push_back(stub.text);
  }
  void* program = nullptr;
  using Create = int(void**, const char*, const char*, int, const char* const*, const char* const*);
  nvrtc.find<Create>("nvrtcCreateProgram")(&program, read_file(source).c_str(), source.filename().c_str(),
                                           static_cast<int>(names.size()), texts.data(), names.data());
  return program;
}

/// Takes the expressions of kNameOption out of `options`.
std::vector<const char*> take_names(std::vector<const char*>& options) {
  const auto is_name = [](std::string_view option) { return option.starts_with(kNameOption); };
  std::vector<const char*> names;
  for (const char* option : options) {
    if (is_name(option)) names.push_back(option + kNameOption.size());
  }
  std::erase_if(options, is_name);
  return names;
}

std::string symbol_line(const SharedLibrary& nvrtc, void* program, const std::vector<const char*>& names) {
  std::string line;
  for (const char* name : names) {
    const char* symbol = nullptr;
    if (nvrtc.find<int(void*, const char*, const char**)>("nvrtcGetLoweredName")(program, name, &symbol) != 0)
      throw Error(Exit::bad_input, fmt::format("{} is no kernel", name));
    line += fmt::format(" {}", symbol);
  }
  return names.empty() ? line : line + '\n';
}

}  // namespace

void run_nvrtc(const std::filesystem::path& library, const std::filesystem::path& source,
               const std::filesystem::path& cubin, std::vector<const char*> options) {
  const SharedLibrary nvrtc(library);
  int major = 0;
  int minor = 0;
  nvrtc.find<int(int*, int*)>("nvrtcVersion")(&major, &minor);
  // NVRTC asks the loader for this by name, which fails in a folder that the loader does not search.
  const auto builtins = library.parent_path() / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
  if (std::filesystem::exists(builtins)) const SharedLibrary loaded(builtins);
  // Its own cache would start the driver.
  if (std::pair(major, minor) >= std::pair(12, 9)) options.push_back("--no-cache");

  void* program = create_program(nvrtc, source);
  const std::vector<const char*> names = take_names(options);
  for (const char* name : names) nvrtc.find<int(void*, const char*)>("nvrtcAddNameExpression")(program, name);
  const int status = nvrtc.find<int(void*, int, const char* const*)>("nvrtcCompileProgram")(
      program, static_cast<int>(options.size()), options.data());
  std::string log = fetch(nvrtc, program, "nvrtcGetProgramLog");
  std::erase(log, '\0');
  if (status == 0) {
    const std::string report = std::ranges::count(options, kReportOption) > 0 ? log + '\0' : "";
    return replace_file(cubin,
                        symbol_line(nvrtc, program, names) + report + fetch(nvrtc, program, "nvrtcGetCUBIN"));
  }
  if (status == kCompilationFailed) throw Error(Exit::bad_input, log);
  throw Error(Exit::environment,
              fmt::format("{} failed: {}\n{}", library.native(),
                          nvrtc.find<const char*(int)>("nvrtcGetErrorString")(status), log));
}

}  // namespace grite::kernels::gpu
