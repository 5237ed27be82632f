// The instruction sets and the GPU as test parameters. A test on one that the machine lacks is skipped.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "lockstep/engine.hpp"

namespace lockstep::test {

inline const Machine& machine() {
  static const Machine found = this_machine();
  return found;
}

// Names that start with Gpu select the tests that need one.
class Gpu : public testing::Test {
 protected:
  void SetUp() override {
    if (machine().gpus.empty()) GTEST_SKIP() << machine().why_no_gpu;
    if (!machine().gpus[0].why_unusable.empty()) GTEST_SKIP() << machine().gpus[0].why_unusable;
  }
};

class OnEachInstructionSet : public testing::TestWithParam<Simd> {
 public:
  static auto all() { return testing::Values(Simd::scalar, Simd::avx2, Simd::avx512, Simd::neon); }
  static std::string name(const testing::TestParamInfo<Simd>& info) { return std::string(to_string(info.param)); }

 protected:
  void SetUp() override {
    const std::vector<Simd>& present = machine().simd;
    if (std::find(present.begin(), present.end(), GetParam()) == present.end()) GTEST_SKIP() << "not on this CPU";
  }
};

}  // namespace lockstep::test
