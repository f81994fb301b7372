#include "kernels/gpu/shared_library.h"

#include <dlfcn.h>
#include <link.h>

#include "grite/base/error.h"

namespace grite::kernels::gpu {

SharedLibrary::SharedLibrary(const std::filesystem::path& name) : handle_(::dlopen(name.c_str(), RTLD_LAZY)) {
  if (handle_ == nullptr) throw Error(Exit::environment, std::string("cannot load ") + ::dlerror());
}

std::filesystem::path SharedLibrary::path() const {
  const link_map* map = nullptr;
  return ::dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}

void* SharedLibrary::address(const char* symbol) const {
  if (void* found = ::dlsym(handle_, symbol)) return found;
  throw Error(Exit::environment, path().native() + " has no " + symbol, "install a newer version of CUDA");
}

}  // namespace grite::kernels::gpu
