// Writes the few x86-64 instructions that a payoff program needs, for AVX2 or AVX-512, and makes them executable.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "numerics/lane.hpp"

namespace lockstep::x86 {

using Register = u32;  // a vector's

// The function has the arguments of Pass::machine_code, and its body runs once for each register's worth of a row.
struct InRow {
  u32 pointer;  // where the row's address is, in bytes from the first argument
};
struct InScratch {
  u32 offset;  // in bytes
};
enum class Constant { zero, one, sign, all_but_sign };
using Memory = std::variant<InRow, InScratch, Constant>;
using Source = std::variant<Register, Memory>;

// These have the numbers of the processor's manual.
enum class Arithmetic : u32 { bit_and = 0x54, bit_xor = 0x57, add, multiply, subtract = 0x5c, min, divide, max };
enum class Predicate : u32 { equal = 0, not_equal = 4, less = 0x11, less_equal = 0x12 };

class Assembler {
 public:
  explicit Assembler(u32 register_bytes) : is_wide_(register_bytes == 64) {}

  // AVX2 has no mask registers, so its last vector holds the mask.
  u32 registers() const { return is_wide_ ? 32 : avx2_mask; }
  std::span<const unsigned char> bytes() const { return bytes_; }

  std::size_t begin_function();  // returns where it starts
  void end_function();

  void load(Register to, const Source& from);
  void store(const Memory& to, Register from);
  void square_root(Register to, const Source& from);
  void arithmetic(Arithmetic which, Register to, Register a, const Source& b);
  void add_product(Register sum, Register a, const Source& b);

  // There is one mask.
  void compare(Predicate predicate, Register a, const Source& b);
  void mask_to_number(Register to);
  void blend(Register to, Register where_clear, const Source& where_set);

 private:
  struct Opcode {
    u32 map;  // 1 for 0F, 2 for 0F 38, 3 for 0F 3A
    u32 byte;
    bool has_w = false;  // under VEX; EVEX has it for all doubles
    bool is_masked = false, zeroes = false;
  };
  static constexpr Register avx2_mask = 15;

  void add_bytes(std::initializer_list<u32> bytes);
  void add_number(u64 number, u32 size);
  void encode(Opcode opcode, Register reg, Register other, const Source& last);

  bool is_wide_;
  std::vector<unsigned char> bytes_;
  std::size_t loop_ = 0;
};

// Pages that are never writable and executable at once.
struct Unmap {
  std::size_t size;
  void operator()(unsigned char* pages) const;
};
using ExecutablePages = std::unique_ptr<unsigned char, Unmap>;

// Null where the system allows no new code.
ExecutablePages make_executable(std::span<const unsigned char> bytes);

}  // namespace lockstep::x86
