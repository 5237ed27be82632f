// The VEX and EVEX encodings (Intel's Software Developer's Manual, volume 2, chapter 2).
//
// rdi has the rows' addresses, rsi the scratch, rdx the constants, rcx the place in a row, and rax the row in hand.
#include "engine/cpu/x86.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>

namespace lockstep::x86 {
namespace {

using Words = std::array<u64, 8>;

constexpr Words repeated(u64 word) { return {word, word, word, word, word, word, word, word}; }

// In the order of Constant.
alignas(64) constexpr std::array constants = {repeated(0), repeated(0x3ff0000000000000), repeated(u64{1} << 63),
                                              repeated(~u64{0} >> 1)};

constexpr u32 rdx = 2, rsi = 6;
constexpr Register first_mask = 1;

u32 inverted_bit(u32 number, u32 bit) { return ~number >> bit & 1; }

}  // namespace

void Assembler::add_bytes(std::initializer_list<u32> bytes) {
  for (const u32 byte : bytes) bytes_.push_back(static_cast<unsigned char>(byte));
}

void Assembler::add_number(u64 number, u32 size) {
  for (u32 i = 0; i < size; ++i) bytes_.push_back(static_cast<unsigned char>(number >> 8 * i));
}

std::size_t Assembler::begin_function() {
  const std::size_t start = bytes_.size();
  add_bytes({0xf3, 0x0f, 0x1e, 0xfa});  // endbr64
  add_bytes({0x49, 0x89, 0xd0});        // mov r8, rdx
  add_bytes({0x31, 0xc9});              // xor ecx, ecx
  add_bytes({0x48, 0xba});              // mov rdx, constants
  add_number(reinterpret_cast<std::uintptr_t>(constants.data()), 8);
  loop_ = bytes_.size();
  return start;
}

void Assembler::end_function() {
  add_bytes({0x48, 0x83, 0xc1, is_wide_ ? 64U : 32U});  // add rcx, a register's bytes
  add_bytes({0x4c, 0x39, 0xc1});                        // cmp rcx, r8
  add_bytes({0x0f, 0x82});                              // jb loop
  add_number(loop_ - (bytes_.size() + 4), 4);
  add_bytes({0xc5, 0xf8, 0x77});  // vzeroupper
  add_bytes({0xc3});              // ret
}

void Assembler::encode(Opcode opcode, Register reg, Register other, const Source& last) {
  const auto* memory = std::get_if<Memory>(&last);
  const auto* row = memory != nullptr ? std::get_if<InRow>(memory) : nullptr;
  if (row != nullptr) {
    add_bytes({0x48, 0x8b, 0x87});  // mov rax, [rdi + pointer]
    add_number(row->pointer, 4);
  }
  const Register rm = memory != nullptr ? 0 : std::get<Register>(last);
  const u32 high_bits = inverted_bit(reg, 3) << 7 | inverted_bit(rm, 4) << 6 | inverted_bit(rm, 3) << 5;
  const u32 second = u32{is_wide_ || opcode.has_w} << 7 | (~other & 15) << 3 | 0b101;
  if (is_wide_) {
    add_bytes({0x62, high_bits | inverted_bit(reg, 4) << 4 | opcode.map, second,
               u32{opcode.zeroes} << 7 | 0x40 | inverted_bit(other, 4) << 3 | (opcode.is_masked ? first_mask : 0)});
  } else {
    add_bytes({0xc4, high_bits | opcode.map, second});
  }
  const u32 middle = (reg & 7) << 3;
  if (memory == nullptr) return add_bytes({opcode.byte, 0xc0 | middle | (rm & 7)});
  if (row != nullptr) return add_bytes({opcode.byte, middle | 4, 0x08});  // [rax + rcx]
  const auto* scratch = std::get_if<InScratch>(memory);
  add_bytes({opcode.byte, 0x80 | middle | (scratch != nullptr ? rsi : rdx)});
  add_number(scratch != nullptr ? scratch->offset : static_cast<u32>(std::get<Constant>(*memory)) * sizeof(Words), 4);
}

void Assembler::load(Register to, const Source& from) { encode({1, 0x10}, to, 0, from); }
void Assembler::store(const Memory& to, Register from) { encode({1, 0x11}, from, 0, to); }
void Assembler::square_root(Register to, const Source& from) { encode({1, 0x51}, to, 0, from); }

void Assembler::arithmetic(Arithmetic which, Register to, Register a, const Source& b) {
  encode({1, static_cast<u32>(which)}, to, a, b);
}

void Assembler::add_product(Register sum, Register a, const Source& b) {
  encode({.map = 2, .byte = 0xb8, .has_w = true}, sum, a, b);
}

void Assembler::compare(Predicate predicate, Register a, const Source& b) {
  encode({1, 0xc2}, is_wide_ ? first_mask : avx2_mask, a, b);
  add_bytes({static_cast<u32>(predicate)});
}

void Assembler::mask_to_number(Register to) {
  if (!is_wide_) return arithmetic(Arithmetic::bit_and, to, avx2_mask, Constant::one);
  encode({.map = 1, .byte = 0x10, .is_masked = true, .zeroes = true}, to, 0, Constant::one);
}

void Assembler::blend(Register to, Register where_clear, const Source& where_set) {
  if (is_wide_) return encode({.map = 2, .byte = 0x65, .is_masked = true}, to, where_clear, where_set);
  encode({3, 0x4b}, to, where_clear, where_set);
  add_bytes({avx2_mask << 4});
}

void Unmap::operator()(unsigned char* pages) const { ::munmap(pages, size); }

ExecutablePages make_executable(std::span<const unsigned char> bytes) {
  void* const mapped = ::mmap(nullptr, bytes.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;  // NOLINT(performance-no-int-to-ptr): the system's constant
  ExecutablePages pages(static_cast<unsigned char*>(mapped), {bytes.size()});
  std::ranges::copy(bytes, pages.get());
  return ::mprotect(mapped, bytes.size(), PROT_READ | PROT_EXEC) == 0 ? std::move(pages) : nullptr;
}

}  // namespace lockstep::x86
