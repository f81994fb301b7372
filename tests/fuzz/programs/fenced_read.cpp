// Linked in place of the product's read_file, so that no `source:` or #include that the fuzzer makes up
// reads a file of this machine.

#include "grite/os/file.h"
#include "tests/fuzz/targets.h"
#include "tests/support/scratch.h"

namespace grite {

std::string read_file(const std::filesystem::path& path) {
  if (canonical(path).parent_path() != fuzz::kernel_folder())
    throw Error(Exit::environment, path.string() + " is outside the scratch folder");
  return test::read_file(path);
}

}  // namespace grite
