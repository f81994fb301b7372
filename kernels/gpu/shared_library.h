#pragma once

#include <filesystem>

namespace grite::kernels::gpu {

/// A library that is opened at run time. It stays loaded, since NVIDIA's do not survive unloading.
class SharedLibrary {
 public:
  /// A path, or a name for the loader to find. Throws Error (environment), as `find` does.
  explicit SharedLibrary(const std::filesystem::path& name);

  template <typename Function>
  Function* find(const char* symbol) const {
    return reinterpret_cast<Function*>(address(symbol));
  }

  /// Where the loader found it.
  std::filesystem::path path() const;

 private:
  void* address(const char* symbol) const;

  void* handle_;
};

}  // namespace grite::kernels::gpu
