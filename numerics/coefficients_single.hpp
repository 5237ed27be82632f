// The numbers behind the elementary functions of a float. Written by scripts/tables/elementary.py.
#pragma once

namespace lockstep {

// Minimax polynomials, constant term first. For sine and cosine, |a| <= 1/8.
// For the quantiles, w = -log(4 Phi(x) Phi(-x)).
struct SingleCoefficients {
  float sixteen_over_ln2 = 0x1.715476p+4F;
  float ln2_over_16_high = 0x1.62e430p-5F;
  float ln2_over_16_low = -0x1.05c610p-33F;
  float minus_two_ln2 = -0x1.62e430p+0F;
  // (exp(r) - 1 - r) / r^2 for |r| <= ln(2) / 32; approximation error 2.3e-09.
  float exp[2] = {0x1.000208p-1F, 0x1.555762p-3F};
  // (-2 log(1 - s / 2) - s) / s^2 for -1/16 <= s <= 1/17; approximation error 2.9e-08.
  float log[3] = {0x1.000008p-2F, 0x1.557d10p-4F, 0x1.fef150p-6F};
  // sin(2 pi a) / a in a^2; approximation error 3.2e-09.
  float sine[4] = {0x1.921fb6p+2F, -0x1.4abbb8p+5F, 0x1.465e92p+6F, -0x1.2d9302p+6F};
  // (cos(2 pi a) - 1) / a^2 in a^2; approximation error 3.2e-08.
  float cosine[3] = {-0x1.3bd3a2p+4F, 0x1.03b162p+6F, -0x1.4ea9e2p+6F};
  // (a + 4) exp(a^2 / 2) Phi(-a) in (a - 4) / (a + 4); approximation error 8.9e-09.
  float normal_tail[11] = {0x1.82b4bcp-1F,  -0x1.373e38p-1F,  0x1.8c6db2p-2F,  -0x1.7e0038p-3F,
                           0x1.eeca9ap-5F,  -0x1.ed39fap-8F,  -0x1.c9c000p-9F, 0x1.a064f2p-10F,
                           0x1.46916ap-13F, -0x1.68ad5ap-13F, -0x1.f8ebe6p-17F};
  // -log(Phi(-x)) for -0.85 <= x <= 8, with the error weighted by exp(-x^2 / 8); approximation error 1.5e-07.
  float normal_hazard[13] = {0x1.62e42cp-1F,   0x1.988466p-1F,  0x1.45f3a4p-2F,   0x1.299f78p-5F,  -0x1.39b0c0p-8F,
                             -0x1.a91690p-16F, 0x1.b4fcbap-13F, -0x1.eaafc4p-15F, 0x1.2b6a5ep-17F, -0x1.a1afc0p-21F,
                             0x1.07eaf4p-25F,  0x1.245b1ap-32F, -0x1.8e62a8p-35F};
  // 1 / sqrt(1 + x); approximation error 2.4e-08.
  float inverse_root[5] = {0x1.000000p+0F, -0x1.ffff8ap-2F, 0x1.80006cp-2F, -0x1.41806ep-2F, 0x1.185e72p-2F};
  // x / (2 Phi(x) - 1) in w - 3, for w <= 6; approximation error 5.2e-09.
  float quantile_centre[11] = {0x1.25e47ap+1F,   0x1.5deb10p-2F,   -0x1.09e9d0p-7F,  -0x1.35ffeep-10F,
                               0x1.215b54p-12F,  -0x1.2d8974p-16F, -0x1.5112f0p-19F, 0x1.54770cp-21F,
                               -0x1.bd7db8p-26F, -0x1.09f95cp-27F, 0x1.e654bcp-31F};
  // x / sqrt(w) in log(w) - 2.5, up to w = 25; approximation error 9.0e-09.
  float quantile_tail[8] = {0x1.58f750p+0F,  0x1.3bce6ep-5F,   -0x1.7865dep-8F,  -0x1.19af2ep-9F,
                            0x1.4b6f2ep-10F, -0x1.9cb92ap-13F, -0x1.1e6070p-13F, 0x1.8bcfaep-14F};
  // x / sqrt(w) in log(w) - 5, from w = 25; approximation error 4.8e-09.
  float quantile_far[9] = {0x1.67217ap+0F,   0x1.268e5ap-7F,  -0x1.b223eep-9F,  0x1.74c3a2p-11F, -0x1.4f6e76p-14F,
                           -0x1.a28e40p-19F, 0x1.e657fap-19F, -0x1.1478dep-20F, 0x1.632dd8p-23F};
};

// Sixteen entries are one AVX-512 permute, and lie in one row of a GPU's shared-memory banks.
struct alignas(64) SingleTables {
  // 2^(i / 16), with i / 16 taken from the exponent's bits.
  float power_of_two[16] = {0x1.000000p+0F, 0x1.fb5586p-1F, 0x1.f72b84p-1F, 0x1.f387a6p-1F,
                            0x1.f06fe0p-1F, 0x1.edea64p-1F, 0x1.ebfdaep-1F, 0x1.eab07ep-1F,
                            0x1.ea09e6p-1F, 0x1.ea1148p-1F, 0x1.eace54p-1F, 0x1.ec4918p-1F,
                            0x1.ee89fap-1F, 0x1.f199bep-1F, 0x1.f5818ep-1F, 0x1.fa4afap-1F};
  // About -2 / c, for 16 cell centres c from 0.75 to 1.5.
  float log_scale[16] = {-0x1.555556p+1F, -0x1.47aa2ep+1F, -0x1.3b13b0p+1F, -0x1.2f6c32p+1F,
                         -0x1.248eeep+1F, -0x1.1a7b98p+1F, -0x1.111112p+1F, -0x1.084550p+1F,
                         -0x1.000000p+1F, -0x1.e1e1e2p+0F, -0x1.c71c72p+0F, -0x1.af286cp+0F,
                         -0x1.99999ap+0F, -0x1.861adep+0F, -0x1.745d18p+0F, -0x1.6428a4p+0F};
  // -2 log(c), for the exact c of log_scale.
  float minus_two_log[16] = {0x1.269624p-1F,  0x1.f97966p-2F,  0x1.a93eccp-2F,  0x1.5c0e58p-2F,
                             0x1.11616ap-2F,  0x1.933602p-3F,  0x1.08599ap-3F,  0x1.047a88p-4F,
                             0x0.0p+0F,       -0x1.f0a30ap-4F, -0x1.e27074p-3F, -0x1.5ff306p-2F,
                             -0x1.c8ff7ap-2F, -0x1.166f44p-1F, -0x1.4618bap-1F, -0x1.73a8a8p-1F};
};

}  // namespace lockstep
