#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace grite {

/// What is at a path.
struct Node {
  enum class Kind : std::uint8_t { missing, file, link };

  Kind kind = Kind::missing;
  /// A file's bytes, or a link's target.
  std::string text;
  mode_t mode = 0;

  bool operator==(const Node&) const = default;
};

/// Puts grite into a file's text, and takes it out again. A missing file is empty text, both ways. Each
/// returns text that needs no change as it is, and throws Error (bad input) for text that it cannot read.
struct Amendment {
  std::function<std::string(std::string)> add;
  std::function<std::string(std::string)> remove;
  /// Whether a new file is a program.
  bool executable = false;
};

/// Changes to the user's files, gathered first and then made all together. Paths are absolute. Failures throw
/// Error.
///
/// Where `remove` alone would not give back the bytes that `add` was given, such as `{ }` or a last line with
/// no end, a receipt keeps them. It counts for as long as the file stays as `add` left it.
class Plan {
 public:
  struct Change {
    std::filesystem::path path;
    Node before;
    Node after;
  };

  Plan(std::filesystem::path receipts, bool removing) : receipts_(std::move(receipts)), removing_(removing) {}

  bool removing() const { return removing_; }

  /// What will be there, after the changes so far. Neither follows a last symbolic link.
  Node read(const std::filesystem::path& path) const;
  void write(const std::filesystem::path& path, Node node);

  /// Adds to the file, or to the one that it links to; or when `removing`, removes.
  void amend(const std::filesystem::path& path, const Amendment& amendment);

  /// Something that only the user can do.
  void leave(std::string step) { left_.push_back(std::move(step)); }
  const std::vector<std::string>& left() const { return left_; }

  /// Those to the user's files.
  std::vector<Change> changes() const;

  /// If one change fails, those before it are undone.
  void apply();

 private:
  std::filesystem::path receipt_for(const std::filesystem::path& path, std::string_view text) const;
  void note_empty_folder(const std::filesystem::path& folder);

  std::filesystem::path receipts_;
  bool removing_;
  std::vector<Change> changes_;
  std::vector<std::string> left_;
};

}  // namespace grite
