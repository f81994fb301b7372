#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "grite/base/id.h"

namespace grite {

using PublicKey = Id<struct PublicKeyTag, 32>;
using KeySeed = Id<struct KeySeedTag, 32>;
using Signature = std::array<std::uint8_t, 64>;

/// Who wrote an event. The id comes from the key and is what counts; the name is for people.
struct Actor {
  ActorId id;
  std::string name;

  bool operator==(const Actor&) const = default;
};

ActorId actor_id_of(const PublicKey& key);

bool verify(const PublicKey& key, const Signature& signature, std::string_view message);

/// An Ed25519 key pair with its actor's name. Signing is deterministic.
class Signer {
 public:
  Signer(const KeySeed& seed, std::string name);

  /// The key that every clone shares, so that a first import gives the same events everywhere.
  static Signer for_import(std::string author);

  const Actor& actor() const { return actor_; }
  const PublicKey& key() const { return key_; }
  Signature sign(std::string_view message) const;

 private:
  std::array<std::uint8_t, 64> secret_{};
  PublicKey key_;
  Actor actor_;
};

}  // namespace grite
