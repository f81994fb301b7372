#include "grite/log/keyring.h"

#include <fmt/format.h>

#include <algorithm>

#include "grite/base/error.h"
#include "grite/base/text.h"
#include "grite/event/hash.h"
#include "grite/event/limits.h"
#include "grite/log/actor_files.h"
#include "grite/log/default_actor.h"
#include "grite/os/file.h"

namespace grite {
namespace {

using NameHash = Id<struct NameHashTag, 16>;

/// Hashed, because a name may hold anything that a file's name may not.
std::string note_for(std::string_view folder, std::string_view name) {
  return fmt::format("{}/{}", folder, hash_of<NameHash>(name).hex());
}

bool is_control(char c) {
  return static_cast<unsigned char>(c) < ' ' || c == '\x7f';
}

bool is_actor_name(const std::string& name) {
  return !trim(name).empty() && name.size() <= limits::kName && is_utf8(name) &&
         std::ranges::none_of(name, is_control);
}

std::optional<KeySeed> seed_in(std::string_view key_file) {
  return KeySeed::parse(key_file.substr(0, key_file.find('\n')));
}

void check_actor_name(const std::string& name) {
  if (!is_actor_name(name)) {
    throw Error(Exit::bad_input,
                fmt::format("an actor's name must be 1 to {} bytes of printable UTF-8", limits::kName),
                "set another with --actor or GRITE_ACTOR");
  }
}

}  // namespace

std::shared_ptr<const Signer> Keyring::load(const std::string& name) {
  const std::lock_guard guard(mutex_);
  if (const auto found = loaded_.find(name); found != loaded_.end()) return found->second;
  const std::string note = note_for("keys", name);
  const std::string text = store_.note(note);
  if (text.empty()) return nullptr;
  const auto seed = seed_in(text);
  if (!seed) {
    throw Error(
        Exit::environment, fmt::format("the key of {} is damaged", name),
        fmt::format("restore {} in the grite folder, or run `grite doctor --fix` to get a new key", note));
  }
  return loaded_[name] = std::make_shared<const Signer>(*seed, name);
}

std::shared_ptr<const Signer> Keyring::signer(const std::string& name) {
  check_actor_name(name);
  if (auto known = load(name)) return known;
  const auto lock = store_.lock(LockName::store);
  if (auto raced = load(name)) return raced;
  store_.set_note(note_for("keys", name), fmt::format("{}\n{}\n", world_.random_id<KeySeed>().hex(), name),
                  Durability::synced);
  return load(name);
}

std::shared_ptr<const Signer> Keyring::find(const Actor& actor) {
  auto signer = load(actor.name);
  return signer && signer->actor().id == actor.id ? signer : nullptr;
}

std::string Keyring::default_name(const std::string& worktree, const std::string& folder) {
  const std::string note = note_for("worktrees", worktree);
  if (std::string name = store_.note(note); !name.empty()) {
    if (is_actor_name(name)) return name;
    throw Error(Exit::environment, fmt::format("the name of this worktree's actor, in {}, is damaged", note),
                "run `grite doctor --fix` to get a new one, or name an actor with --actor");
  }
  const auto lock = store_.lock(LockName::store);
  if (std::string raced = store_.note(note); !raced.empty()) return raced;
  std::string stem = to_utf8(folder.substr(0, 40));
  std::ranges::replace_if(stem, is_control, '-');
  std::string name = fmt::format("{}-{:04x}", stem, world_.random_below(0x10000));
  store_.set_note(note, name, Durability::synced);
  return name;
}

std::vector<std::filesystem::path> damaged_actor_files(const std::filesystem::path& grite_dir) {
  std::vector<std::filesystem::path> damaged;
  std::error_code none_yet;
  for (const std::string_view folder : {"keys", "worktrees"}) {
    for (const auto& file : std::filesystem::directory_iterator(grite_dir / folder, none_yet)) {
      if (!NameHash::parse(file.path().filename().native())) continue;
      const std::string text = read_file(file);
      if (folder == "keys" ? !seed_in(text) : !is_actor_name(text)) damaged.push_back(file);
    }
  }
  return damaged;
}

void set_default_name(Store& store, const std::string& worktree, const std::string& name) {
  const auto lock = store.lock(LockName::store);
  store.set_note(note_for("worktrees", worktree), name, Durability::synced);
}

}  // namespace grite
