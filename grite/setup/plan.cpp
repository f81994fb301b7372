#include "grite/setup/plan.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <set>

#include "grite/base/id.h"
#include "grite/event/hash.h"
#include "grite/os/file.h"
#include "grite/setup/changed_paths.h"

namespace grite {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kReceiptMode = 0600;

Node read_node(const fs::path& path) {
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0) {
    if (errno == ENOENT) return {};
    throw file_error("read", path, errno);
  }
  if (S_ISLNK(status.st_mode)) return {Node::Kind::link, fs::read_symlink(path).native()};
  if (!S_ISREG(status.st_mode))
    throw Error(Exit::bad_input, path.string() + " is not a regular file", "move it out of the way");
  return {Node::Kind::file, read_file(path), status.st_mode & ALLPERMS};
}

void write_node(const fs::path& path, const Node& node) {
  if (node.kind != Node::Kind::missing) make_directories(path.parent_path());
  if (node.kind == Node::Kind::file) {
    replace_file(path, node.text, {.sync = true, .mode = node.mode});
    if (::chmod(path.c_str(), node.mode) != 0) throw file_error("set the mode of", path, errno);
    return;
  }
  fs::remove(path);
  if (node.kind == Node::Kind::link) fs::create_symlink(node.text, path);
}

mode_t new_file_mode(bool executable) {
  const mode_t mask = ::umask(0);
  ::umask(mask);
  return (executable ? ACCESSPERMS : DEFFILEMODE) & ~mask;
}

}  // namespace

Node Plan::read(const fs::path& path) const {
  const auto planned = std::ranges::find(changes_, path, &Change::path);
  return planned != changes_.end() ? planned->after : read_node(path);
}

void Plan::write(const fs::path& path, Node node) {
  const auto planned = std::ranges::find(changes_, path, &Change::path);
  if (planned != changes_.end()) {
    planned->after = std::move(node);
  } else {
    changes_.push_back({path, read_node(path), std::move(node)});
  }
}

void Plan::amend(const fs::path& path, const Amendment& amendment) {
  const fs::path file = link_target(path);
  const Node old = read(file);
  const bool exists = old.kind != Node::Kind::missing;
  const auto holding = [&](std::string text) {
    return Node{Node::Kind::file, std::move(text), exists ? old.mode : new_file_mode(amendment.executable)};
  };

  const std::string bare = exists ? amendment.remove(old.text) : "";
  if (removing_) {
    if (bare == old.text) return;
    const fs::path receipt = receipt_for(file, old.text);
    const Node original = read(receipt);
    const bool has_receipt = original.kind == Node::Kind::file;
    write(file, has_receipt ? holding(original.text) : bare.empty() ? Node{} : holding(bare));
    write(receipt, {});
    return;
  }

  const std::string amended = amendment.add(old.text);
  if (amended == old.text) return;
  const bool needs_receipt =
      exists && bare == old.text && (bare.empty() || amendment.remove(amended) != bare);
  write(receipt_for(file, amended), needs_receipt ? Node{Node::Kind::file, bare, kReceiptMode} : Node{});
  if (!exists) note_empty_folder(file.parent_path());
  write(file, holding(amended));
}

std::vector<Plan::Change> Plan::changes() const {
  std::vector<Change> changes;
  std::ranges::copy_if(changes_, std::back_inserter(changes), [&](const Change& change) {
    return change.before != change.after && change.path.parent_path() != receipts_;
  });
  return changes;
}

void Plan::apply() {
  std::erase_if(changes_, [](const Change& change) { return change.before == change.after; });
  // Deletions go last, so that a hook which moves is somewhere at every moment.
  std::stable_partition(changes_.begin(), changes_.end(),
                        [](const Change& change) { return change.after.kind != Node::Kind::missing; });
  const auto tidy = [&](const fs::path& folder) {
    const bool was_empty_before = ::unlink(receipt_for(folder, "").c_str()) == 0;
    if (!was_empty_before) ::rmdir(folder.c_str());
  };
  std::set<fs::path> emptied;
  for (std::size_t done = 0; done < changes_.size(); ++done) {
    const Change& change = changes_[done];
    try {
      write_node(change.path, change.after);
    } catch (const std::exception&) {
      while (done-- > 0) {
        const Change& made = changes_[done];
        write_node(made.path, made.before);
        if (made.before.kind == Node::Kind::missing) tidy(made.path.parent_path());
      }
      throw;
    }
    if (change.after.kind == Node::Kind::missing) emptied.insert(change.path.parent_path());
  }
  std::ranges::for_each(emptied.rbegin(), emptied.rend(), tidy);
}

fs::path Plan::receipt_for(const fs::path& path, std::string_view text) const {
  return receipts_ / hash_of<RequestId>(fmt::format("{}\n{}", path.native(), text)).hex();
}

/// A folder goes with its last file, unless it was there, and empty, before grite wrote into it.
void Plan::note_empty_folder(const fs::path& folder) {
  std::error_code ignored;
  if (fs::is_directory(folder, ignored) && fs::is_empty(folder, ignored))
    write(receipt_for(folder, ""), {Node::Kind::file, "", kReceiptMode});
}

}  // namespace grite
