#include "tests/kernels/cpu/rig.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <span>

#include "grite/base/text.h"
#include "kernels/cpu/cpu_backend.h"
#include "tests/support/environment.h"

namespace grite::kernels {

Rig::Rig(const std::string& source, const std::string& compiler) : source_(source) {
  constexpr std::string_view kOpening = "__global__ void ";
  std::string calls;
  for (std::string_view text : split(source, '\n')) {
    if (!text.starts_with(kOpening)) continue;
    text = text.substr(kOpening.size(), text.find('(') - kOpening.size());
    calls += fmt::format("if (which == {}) {}(in, out, n);", kernels.size(), text);
    kernels.emplace_back(text);
  }
  const KernelFile kernel{
      .name = "k.cu",
      .path = scratch_ / "k.cu",
      .source = source + "\n__global__ void choose(int which, KERNEL_ARGUMENTS) {" + calls + "}",
      .defines = {"KERNEL_ARGUMENTS=float* in, float* out, int n"},
      .launches = {{.callee = "choose", .arguments = "which, in, out, n", .line = 1}}};
  Host host{Environment::of_process(), scratch_.path()};
  if (!compiler.empty()) host.env.set("GRITE_CXX", compiler);
  program_ = make_cpu_backend(host)->compile(kernel, {{"which", "n"}, {{"in"}, {"out"}}}, {Element::f32});
}

std::string Rig::file(const std::string& name) {
  return test::read_file(test::source_file("tests/kernels/cpu") / name);
}

std::string Rig::run(const std::string& kernel, const Shape& shape) {
  const auto which = static_cast<std::int32_t>(std::ranges::find(kernels, kernel) - kernels.begin());
  if (std::cmp_equal(which, kernels.size())) return "there is no kernel " + kernel;
  out.resize(shape.n);
  std::iota(out.begin(), out.end(), 0.0F);
  const auto in = std::as_bytes(std::span(out));
  Execution execution{.dims = {which, shape.n},
                      .buffers = {{in.begin(), in.end()}, std::vector<std::byte>(in.size())},
                      .launches = {{{shape.blocks, 1, 1}, {shape.threads, 1, 1}, shape.shared_bytes}},
                      .seed = shape.seed,
                      .work = static_cast<std::uint64_t>(shape.n)};
  const std::optional<Trap> trap = program_->run(execution);
  std::memcpy(out.data(), execution.buffers[1].data(), in.size());
  line = trap ? trap->line : 0;
  return trap ? fmt::format("{}: {}", name_of(trap->fault), trap->message) : "ok";
}

int Rig::line_of(const std::string& text) const {
  return 1 + static_cast<int>(std::ranges::count(source_.substr(0, source_.find(text)), '\n'));
}

}  // namespace grite::kernels
