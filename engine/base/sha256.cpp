// SHA-256 from OpenSSL. Its newer interface would read a configuration file and load providers, from a folder that is
// fixed when a static copy is built.
#include "engine/base/sha256.hpp"

#define OPENSSL_SUPPRESS_DEPRECATED
#include <fmt/ranges.h>
#include <openssl/sha.h>

namespace lockstep {

std::string sha256(std::string_view bytes) {
  return sha256_of_pieces([&](const AddBytes& add) { add(bytes); });
}

std::string sha256_of_pieces(const std::function<void(const AddBytes&)>& write) {
  return fmt::format("{:02x}", fmt::join(raw_sha256(write), ""));
}

Sha256 raw_sha256(const std::function<void(const AddBytes&)>& write) {
  SHA256_CTX state;
  SHA256_Init(&state);
  write([&](std::string_view bytes) { SHA256_Update(&state, bytes.data(), bytes.size()); });
  Sha256 digest{};
  SHA256_Final(digest.data(), &state);
  return digest;
}

}  // namespace lockstep
