// The body of a checkpoint as CBOR (RFC 8949), with named fields. docs/clusters.md lists them.
#pragma once

#include "engine/checkpoint/format_1.hpp"

namespace lockstep {

struct CheckpointBody {
  u64 numerics = 0;
  std::string job;  // its fingerprint
  Ledgers ledgers = {};
  Format1Records unclaimed = {};  // those that no run has asked for yet
};

std::string encode(const CheckpointBody& body);
CheckpointBody decode(std::string_view bytes);  // throws DamagedCheckpoint

}  // namespace lockstep
