#include "grite/base/error.h"
#include "kernels/format/declarations.h"
#include "kernels/format/device_code.h"
#include "kernels/format/kernel_file.h"
#include "tests/fuzz/targets.h"
#include "tests/support/scratch.h"

namespace grite::fuzz {
namespace {

using kernels::Expression;
using kernels::KernelFile;

/// Writes only what has changed, since the disk is slower than the parsers.
void put_file(const std::string& name, std::string_view text) {
  static std::map<std::string, std::string> written;
  const auto [known, is_new] = written.try_emplace(name);
  if (!is_new && known->second == text) return;
  known->second = text;
  test::write_file(kernel_folder() / name, text);
}

void check_arithmetic(const Expression& expression, kernels::Bindings bindings) {
  bindings.insert({{"B", 0}, {"S", 3}, {"H", std::int64_t{1} << 40}, {"sizeof(scalar_t)", 2}});
  try {
    const std::int64_t value = expression.evaluate(bindings);
    require(Expression(expression.text()).evaluate(bindings) == value, "an expression is its text");
  } catch (const Error& error) {
    require(error.exit() == Exit::bad_input, "bad arithmetic is bad input");
  }
}

void check_kernel(const KernelFile& kernel) {
  require(!kernel.dtypes.empty() && kernel.python.has_value() == kernel.launches.empty(),
          "a kernel says how to run it");
  for (const kernels::Launch& launch : kernel.launches) {
    for (const Expression& size : launch.grid) check_arithmetic(size, kernel.constants);
    for (const Expression& size : launch.block) check_arithmetic(size, kernel.constants);
  }
  for (const auto& rule : kernel.requirements) check_arithmetic(rule.condition, kernel.constants);
  for (const auto& buffer : kernel.scratch) check_arithmetic(buffer.count, kernel.constants);
  if (kernel.real_path.empty()) return;
  for (const kernels::SourceDeclaration& declaration : read_declarations(kernel)) {
    if (declaration.file != kernel.real_path) continue;
    require(declaration.begin <= declaration.end && declaration.end <= kernel.real_text.size(),
            "a declaration lies within its file");
  }
  const kernels::DeviceCode on_gpu(kernel, {.is_gpu = true});
}

}  // namespace

const std::filesystem::path& kernel_folder() {
  static const test::Scratch kScratch;
  return kScratch.path();
}

void kernel_headers(std::string_view input) {
  if (input.empty()) return;
  const char kind = input.front();
  input.remove_prefix(1);
  const std::string_view text = take_until(input, '\f');
  const std::string name = kind == 'p' ? "kernel.py" : "kernel.cu";
  try {
    if (kind == 'e') return check_arithmetic(Expression(text), {});
    put_file("kernel.py", "");
    put_file("meta.json", kind == 'p' && !input.empty() ? input : "{}");
    put_file("real.cu", take_until(input, '\f'));
    put_file("local.h", input);
    check_kernel(kernels::parse_kernel_file(text, name, kernel_folder() / name, {}));
  } catch (const Error& error) {
    require(error.exit() == Exit::bad_input || error.exit() == Exit::environment,
            "a bad kernel is bad input, or needs what is not there");
  }
}

}  // namespace grite::fuzz
