// Turns a run of cheap instructions into one loop of machine code, whose results stay in registers.
#pragma once

#include "engine/cpu/x86.hpp"
#include "engine/program/payoff.hpp"

namespace lockstep {

// Whether it is one exactly rounded instruction, or a comparison or a choice. Its bits are then those of `apply`.
bool has_machine_code(Op op);

// For each instruction, the memory that holds its result or is to hold it. A run's own results may have none.
using Homes = std::vector<std::optional<x86::Memory>>;

// Adds a function's body. Results that find no register go to the scratch, from `first_spill` on, a cache line each.
// Returns where that part ends, in bytes.
u32 write_machine_code(const Code& code, std::span<const u32> run, const Homes& homes, u32 first_spill,
                       x86::Assembler& out);

}  // namespace lockstep
