#pragma once

#include <memory>
#include <string>

namespace grite {
class Database;
}

namespace grite::harness {

/// A clone's view, as an SQLite database in memory that outlives the engines that use it. A clone whose view
/// is lost gets a new one.
class MemoryView {
 public:
  MemoryView();
  MemoryView(MemoryView&&) noexcept;
  MemoryView& operator=(MemoryView&&) noexcept;
  ~MemoryView();

  /// For a copied clone. It is much faster than building the view from the log again.
  MemoryView copy() const;

  /// For Engine. No other view has it.
  const std::string& uri() const { return uri_; }

 private:
  std::string uri_;
  std::unique_ptr<Database> keeper_;
};

}  // namespace grite::harness
