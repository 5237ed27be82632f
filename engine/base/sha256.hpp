// SHA-256, in hexadecimal or as its bytes.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>

namespace lockstep {

std::string sha256(std::string_view bytes);

// Of all that write(add) gives to `add`, in pieces.
using AddBytes = std::function<void(std::string_view)>;
std::string sha256_of_pieces(const std::function<void(const AddBytes&)>& write);

using Sha256 = std::array<unsigned char, 32>;
Sha256 raw_sha256(const std::function<void(const AddBytes&)>& write);

}  // namespace lockstep
