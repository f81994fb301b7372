#include "grite/event/signer.h"

#include <sodium.h>

#include <utility>

#include "grite/event/hash.h"
#include "grite/event/sodium.h"

namespace grite {

ActorId actor_id_of(const PublicKey& key) {
  return hash_of<ActorId>({reinterpret_cast<const char*>(key.bytes.data()), key.bytes.size()});
}

bool verify(const PublicKey& key, const Signature& signature, std::string_view message) {
  start_sodium();
  return crypto_sign_verify_detached(signature.data(), reinterpret_cast<const std::uint8_t*>(message.data()),
                                     message.size(), key.bytes.data()) == 0;
}

Signer::Signer(const KeySeed& seed, std::string name) {
  start_sodium();
  crypto_sign_seed_keypair(key_.bytes.data(), secret_.data(), seed.bytes.data());
  actor_ = {actor_id_of(key_), std::move(name)};
}

Signer Signer::for_import(std::string author) {
  static const Signer kShared(hash_of<KeySeed>("grite import key 1"), "");
  Signer signer = kShared;
  signer.actor_.name = std::move(author);
  return signer;
}

Signature Signer::sign(std::string_view message) const {
  Signature signature{};
  crypto_sign_detached(signature.data(), nullptr, reinterpret_cast<const std::uint8_t*>(message.data()),
                       message.size(), secret_.data());
  return signature;
}

}  // namespace grite
