#include "kernels/gpu/cubin.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "grite/base/sanitizers.h"
#include "grite/base/text.h"
#include "grite/os/file.h"
#include "kernels/backend/cache.h"
#include "kernels/backend/worker.h"
#include "kernels/format/device_code.h"
#include "kernels/format/macros.h"
#include "kernels/format/source_text.h"
#include "kernels/gpu/heat_protocol.h"
#include "kernels/gpu/prelude.h"
#include "kernels/gpu/protocol.h"

namespace grite::kernels::gpu {
namespace {

/// Each kernel becomes a device function that an entry calls. So the compiler itself deduces templates, picks
/// overloads and converts arguments, and every entry takes the same parameters.
constexpr std::string_view kKernelsAsFunctions = R"cuda(
#undef __global__
#undef __launch_bounds__
#undef __maxnreg__
#undef __grid_constant__
#define __global__ __device__
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __grid_constant__
)cuda";

/// For kernels that stay as they are written: an entry converts the arguments as a launch would, and stores
/// their size and then their bytes, laid out as the kernel takes them.
constexpr std::string_view kArgumentPacker = R"cuda(
template <class... P> struct GritePacker {
  char* to;
  __device__ void operator()(P... p) const {
    size_t at = 0;
    ((at = (at + alignof(P) - 1) / alignof(P) * alignof(P), memcpy(to + 8 + at, (const void*)&p, sizeof(P)),
      at += sizeof(P)), ...);
    *(size_t*)to = at;
  }
};
template <class... P> __device__ GritePacker<P...> grite_packer_for(void (*)(P...));
)cuda";

constexpr std::string_view kProbes = R"cuda(
template <class Word>
__device__ void gather(void* to, const void* from, const int* picks, size_t row_bytes, size_t rows) {
  const size_t width = row_bytes / sizeof(Word);
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < rows * width; i += gridDim.x * blockDim.x)
    ((Word*)to)[i] = ((const Word*)from)[(rows > 1 ? picks[i / width] : 0) * width + i % width];
}
extern "C" __global__ void grite_gather(void* to, const void* from, const int* picks, size_t row_bytes, size_t rows) {
  if (row_bytes % 16 == 0) gather<uint4>(to, from, picks, row_bytes, rows);
  else gather<char>(to, from, picks, row_bytes, rows);
}
extern "C" __global__ void grite_copy(uint4* __restrict__ to, const uint4* __restrict__ from) {
  const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  to[i] = from[i];
}
extern "C" __global__ void grite_multiply(float* to) {
  float x[8];
  for (int j = 0; j < 8; ++j) x[j] = threadIdx.x + j;
  const float step = blockIdx.x;
#pragma unroll 64
  for (int i = 0; i < MULTIPLY_ADDS / 8; ++i) {
#pragma unroll
    for (int j = 0; j < 8; ++j) x[j] = fmaf(x[j], 0.999f, step);
  }
  to[blockIdx.x * blockDim.x + threadIdx.x] = x[0] + x[1] + x[2] + x[3] + x[4] + x[5] + x[6] + x[7];
}
)cuda";

constexpr std::string_view kNamelessAssert = R"cuda(
#ifndef NDEBUG
#undef assert
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assertfail("condition", "file", 1, "function", 1))
#endif
)cuda";

constexpr std::int64_t kLargestBlock = 1024;

bool mentions(const KernelFile& kernel, std::string_view word) {
  const auto has = [&](std::string_view text) { return text.find(word) != std::string_view::npos; };
  return has(kernel.source) || has(kernel.real_text) || std::ranges::any_of(kernel.defines, has) ||
         std::ranges::any_of(kernel.headers, [&](const auto& header) { return has(header.second); });
}

/// These headers take longer to read than most kernels, so they are left out where nothing needs them.
std::string narrow_types(const KernelFile& kernel, const Signature& signature, Element dtype,
                         bool have_headers) {
  const auto uses = [&](Element element) {
    return dtype == element || std::ranges::any_of(signature.buffers, [&](const auto& buffer) {
             return buffer.element == element;
           });
  };
  if (!have_headers && (uses(Element::f16) || uses(Element::bf16))) {
    throw Error(
        Exit::environment, "f16 and bf16 need CUDA's headers, and there are none beside NVRTC",
        "point CUDA_HOME at a CUDA Toolkit, or run `pip install nvidia-cuda-runtime nvidia-cuda-cccl`");
  }
  if (!have_headers) return {};
  if (uses(Element::bf16) || mentions(kernel, "bfloat"))
    return "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n";
  return uses(Element::f16) || mentions(kernel, "half") ? "#include <cuda_fp16.h>\n" : "";
}

/// The entry is compiled for this many threads, so that no launch lacks registers.
std::int64_t most_threads(const Launch& launch, Bindings constants, const Signature& signature) {
  for (const std::string& dim : signature.dims) constants.erase(dim);
  try {
    std::int64_t threads = 1;
    for (const Expression& side : launch.block)
      threads *= std::clamp<std::int64_t>(side.evaluate(constants), 1, kLargestBlock);
    return std::min(threads, kLargestBlock);
  } catch (const Error&) {
    return kLargestBlock;
  }
}

std::string entries(const KernelFile& kernel, const Signature& signature, Element dtype, Form form) {
  std::string text = "\n";
  std::vector<std::string> parameters;
  const auto add = [&](std::string_view type, const std::string& name) {
    text += fmt::format("#undef {}\n", name);
    parameters.push_back(fmt::format("{} {}", type, name));
  };
  for (const std::string& dim : signature.dims) add("int", dim);
  for (const auto& buffer : signature.buffers)
    add(fmt::format("{}*", cuda_type_of(buffer.element.value_or(dtype))), buffer.name);
  if (form == Form::as_written) add("char*", "grite_packed");
  for (std::size_t i = 0; i < kernel.launches.size(); ++i) {
    const Launch& launch = kernel.launches[i];
    text += line_directive(launch.line, kernel.name);
    text += fmt::format(
        "extern \"C\" __attribute__((global, launch_bounds({}))) void {}({}) {{",
        form == Form::function ? most_threads(launch, kernel.constants, signature) : kLargestBlock,
        entry_name(i), fmt::join(parameters, ", "));
    const std::string callee =
        form == Form::function
            ? launch.callee
            : fmt::format("decltype(grite_packer_for(&{})){{grite_packed}}", launch.callee);
    text += line_directive(launch.line, kernel.name) + fmt::format("{}({});\n}}\n", callee, launch.arguments);
  }
  return text;
}

std::string architecture_option(const Target& target) {
  constexpr int kFirstWithOwnInstructions = 90;
  return fmt::format("-arch=sm_{}{}", target.architecture,
                     target.architecture >= kFirstWithOwnInstructions ? "a" : "");
}

std::vector<std::string> compiler_options(const Target& target, const KernelFile& kernel) {
  std::vector<std::string> options{architecture_option(target), "-std=c++20", "-default-device", "-w",
                                   "-I" + kernel.path.parent_path().native()};
  for (const auto& folder : kernel.include_dirs) options.push_back("-I" + folder.native());
  for (const auto& folder : target.toolkit.include_dirs) options.push_back("-I" + folder.native());
  return options;
}

/// NVRTC's `FILE(LINE): error` as the `FILE:LINE: error` that editors and the other back end have.
std::string with_usual_places(std::string_view log) {
  std::string text;
  for (const std::string_view line : split(log, '\n')) {
    const std::size_t close = line.find("): ");
    const std::size_t open = line.find_last_not_of("0123456789", close - 1);
    if (line.front() != ' ' && close != std::string_view::npos && open < close - 1 && line[open] == '(')
      text += fmt::format("{}:{}{}\n", line.substr(0, open), line.substr(open + 1, close - open - 1),
                          line.substr(close + 1));
    else if (line.find("detected in the compilation of") == std::string_view::npos)
      text.append(line).append("\n");
  }
  return to_utf8(trim(text));
}

void check_compiled(const ProcessResult& result) {
  if (result.ok()) return;
  if (result.status == static_cast<int>(Exit::bad_input)) throw CompileError(with_usual_places(result.out));
  if (result.status == static_cast<int>(Exit::environment))
    throw Error(Exit::environment, to_utf8(trim(result.out)));
  throw CompileError(result.timed_out ? "NVRTC ran out of time"
                                      : fmt::format("NVRTC ended with status {}, perhaps for lack of memory",
                                                    result.status));
}

std::filesystem::path compile_source(const Host& host, const Target& target, const std::string& source,
                                     const std::vector<std::string>& options, std::string_view kernel_hash) {
  const std::filesystem::path& nvrtc = target.toolkit.nvrtc;
  const std::string nvrtc_stamp = std::to_string(stamp_file(nvrtc).changed_ns);
  std::vector<std::string_view> key{source, kernel_hash, nvrtc.native(), nvrtc_stamp};
  key.insert(key.end(), options.begin(), options.end());
  for (const StubHeader& stub : stub_headers()) key.insert(key.end(), {stub.name, stub.text});

  return cached_file(host, content_hash(key) + ".cubin", [&](const std::filesystem::path& output) {
    const std::filesystem::path input = output.parent_path() / "candidate.cu";
    replace_file(input, source);
    std::vector<std::string> argv{worker_program(kWorker), "compile", nvrtc, input, output};
    argv.insert(argv.end(), options.begin(), options.end());
    check_compiled(run_limited(host.env, argv, output.parent_path(), kSanitized));
  });
}

/// The version is in the name of NVRTC's file, as in libnvrtc.so.12.4.127.
Platform platform_of(const Target& target) {
  Platform platform{.is_gpu = true, .architecture = target.architecture};
  std::error_code absent;
  const std::string name = std::filesystem::weakly_canonical(target.toolkit.nvrtc, absent).filename();
  const std::vector<std::string_view> parts = split(name, '.');
  const auto number = [&](std::size_t index, int& value) {
    if (index < parts.size()) std::from_chars(parts[index].begin(), parts[index].end(), value);
  };
  number(2, platform.cuda_major);
  number(3, platform.cuda_minor);
  return platform;
}

std::filesystem::path compile_as(Form form, const Host& host, const Target& target, const KernelFile& kernel,
                                 const Signature& signature, Element dtype, bool with_report = false) {
  const DeviceCode code(kernel, platform_of(target));
  // The defines follow the prelude, whose own names they could otherwise replace.
  const std::string source = fmt::format(
      "{}{}{}{}{}{}{}{}\n{}", prelude(),
      narrow_types(kernel, signature, dtype, !target.toolkit.include_dirs.empty()),
      kernel.launches.empty() ? "" : fmt::format("typedef {} scalar_t;", cuda_type_of(dtype)),
      with_report ? kNamelessAssert : "", form == Form::function ? kKernelsAsFunctions : kArgumentPacker,
      define_directives(kernel.defines), line_directive(1, kernel.name), code.text(),
      entries(kernel, signature, dtype, form));
  std::vector<std::string> options = compiler_options(target, kernel);
  if (with_report) options.emplace_back(kReportOption);
  if (form == Form::as_written) {
    for (const Launch& launch : kernel.launches)
      options.push_back(fmt::format("{}&{}", kNameOption, launch.callee));
  }
  try {
    return compile_source(host, target, source, options, content_hash(kernel));
  } catch (const CompileError& error) {
    throw CompileError(code.explain(error.what()));
  }
}

}  // namespace

std::filesystem::path compile_cubin(const Host& host, const Target& target, const KernelFile& kernel,
                                    const Signature& signature, Element dtype) {
  return compile_as(Form::function, host, target, kernel, signature, dtype);
}

std::filesystem::path compile_as_written(const Host& host, const Target& target, const KernelFile& kernel,
                                         const Signature& signature, Element dtype) {
  return compile_as(Form::as_written, host, target, kernel, signature, dtype);
}

std::filesystem::path compile_with_report(Form form, const Host& host, const Target& target,
                                          const KernelFile& kernel, const Signature& signature,
                                          Element dtype) {
  return compile_as(form, host, target, kernel, signature, dtype, true);
}

std::filesystem::path compile_probes(const Host& host, const Target& target) {
  return compile_source(host, target, fmt::format("#define MULTIPLY_ADDS {}{}", kProbeMultiplyAdds, kProbes),
                        {architecture_option(target)}, "");
}

}  // namespace grite::kernels::gpu
