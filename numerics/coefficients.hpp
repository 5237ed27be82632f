// The numbers behind the elementary functions of a double. Written by scripts/tables/elementary.py.
#pragma once

namespace lockstep {

// Minimax polynomials, constant term first. For sine and cosine, |a| <= 1/8.
// For the quantiles, w = -log(4 Phi(x) Phi(-x)).
struct Coefficients {
  double sixteen_over_ln2 = 0x1.71547652b82fep+4;
  double ln2_over_16_high = 0x1.62e42fefa39efp-5;
  double ln2_over_16_low = 0x1.abc9e3b39803fp-60;
  double minus_two_ln2 = -0x1.62e42fefa39efp+0;
  // (exp(r) - 1 - r) / r^2 for |r| <= ln(2) / 32; approximation error 1.8e-17.
  double exp[5] = {0x1.0000000000004p-1, 0x1.55555554a4529p-3, 0x1.555555547e68bp-5, 0x1.11122e862d258p-7,
                   0x1.6c1849fc3443dp-10};
  // (-2 log(1 - s / 2) - s) / s^2 for -1/16 <= s <= 1/17; approximation error 8.9e-18.
  double log[8] = {0x1.fffffffffffd9p-3, 0x1.5555555555a26p-4, 0x1.0000000093618p-5,  0x1.99999987f5097p-7,
                   0x1.555543176c454p-8, 0x1.2492d6c93794ep-9, 0x1.006a051ae895fp-10, 0x1.c4bfcad54a5d5p-12};
  // sin(2 pi a) / a in a^2; approximation error 3.3e-18.
  double sine[7] = {0x1.921fb54442d18p+2, -0x1.4abbce625be41p+5, 0x1.466bc677586ffp+6, -0x1.32d2cce2d5323p+6,
                    0x1.50782fca377d2p+5, -0x1.e30063a0b427fp+3, 0x1.e3eed6752ba23p+1};
  // (cos(2 pi a) - 1) / a^2 in a^2; approximation error 5.1e-17.
  double cosine[6] = {-0x1.3bd3cc9be45a5p+4, 0x1.03c1f081b14bfp+6,  -0x1.55d3c7dcb6126p+6,
                      0x1.e1f4fbfc24046p+5,  -0x1.a6ca00a8a1cdep+4, 0x1.f3ef4957e6b5ep+2};
  // (a + 4) exp(a^2 / 2) Phi(-a) in (a - 4) / (a + 4); approximation error 2.1e-17.
  double normal_tail[23] = {
      0x1.82b4bb8c94dcep-1,  -0x1.373e3a893c28ap-1,  0x1.8c6dbf2cfc30ep-2,   -0x1.7dff2bff6842fp-3,
      0x1.eec4cc3e43966p-5,  -0x1.ee2761045113bp-8,  -0x1.c81719c895feap-9,  0x1.ab825fb63a400p-10,
      0x1.17a4a5843d707p-13, -0x1.e4a42328169c2p-13, -0x1.00106b13b0b52p-19, 0x1.26d0808c32ed1p-15,
      0x1.7fd21e53e8db4p-21, -0x1.8d4beb18f79b9p-18, -0x1.4f9e5c920b0a8p-21, 0x1.1265056908fc9p-20,
      0x1.1b91c39d541e9p-22, -0x1.5132695b90baep-23, -0x1.4bcac9a2e250fp-24, 0x1.19355ae868787p-26,
      0x1.f96b87cf493c0p-27, -0x1.d78ea1d6ae9dfp-32, -0x1.54545e658c8fdp-30};
  // -log(Phi(-x)) for -0.85 <= x <= 8, with the error weighted by exp(-x^2 / 8); approximation error 1.5e-07.
  double normal_hazard[13] = {0x1.62e42bbedd4e0p-1,   0x1.98846599c053dp-1,   0x1.45f3a32391dcfp-2,
                              0x1.299f78cfda99ap-5,   -0x1.39b0bf673a0f0p-8,  -0x1.a916906b99d4cp-16,
                              0x1.b4fcb901e3997p-13,  -0x1.eaafc37b1565fp-15, 0x1.2b6a5dfb60644p-17,
                              -0x1.a1afbfd5e4280p-21, 0x1.07eaf44833c34p-25,  0x1.245b1ac5ed044p-32,
                              -0x1.8e62a8ce0d0f5p-35};
  // 1 / sqrt(1 + x); approximation error 2.6e-05.
  double inverse_root[3] = {0x1.00000796437b4p+0, -0x1.0092602c79791p-1, 0x1.80535ec44e80ep-2};
  // x / (2 Phi(x) - 1) in w - 3, for w <= 6; approximation error 5.8e-18.
  double quantile_centre[24] = {
      0x1.25e47a9d5da59p+1,   0x1.5deb0f5218a74p-2,   -0x1.09e91f88fdf6dp-7,  -0x1.35fee3cbde07ep-10,
      0x1.21422adf653d9p-12,  -0x1.2db79056ae3a4p-16, -0x1.4bcaee8dd505ep-19, 0x1.55a6c8130de55p-21,
      -0x1.1fc54c6b25ae9p-25, -0x1.09a9445009203p-27, 0x1.afce9c4c9f697p-30,  -0x1.86ebabcad4f02p-35,
      -0x1.af1ea578f9aefp-36, 0x1.0c97d91bd2c40p-38,  0x1.3be9f8a1c3bf5p-47,  -0x1.51224cb4ef14dp-44,
      0x1.42ec6d5141264p-47,  0x1.bf8d58c81d679p-52,  -0x1.08dc2fd515eccp-52, 0x1.4ef9068d67a1ap-56,
      0x1.a8f7fdfb48251p-59,  -0x1.45a4387488f4ap-61, -0x1.0e1362feef135p-66, 0x1.cc2da98b20a90p-68};
  // x / sqrt(w) in log(w) - 2.5, up to w = 25; approximation error 7.4e-17.
  double quantile_tail[20] = {
      0x1.58f74fcc4c6d2p+0,   0x1.3bce49326a7f6p-5,   -0x1.78594b9bc537bp-8,  -0x1.19793b34e8a7bp-9,
      0x1.493ef1c4fc87cp-10,  -0x1.b1a1e52e60e81p-13, -0x1.b6b8a101040bap-14, 0x1.e8b3bd2af39afp-14,
      -0x1.9a3709a050c6bp-15, -0x1.ae98cd3737d87p-17, 0x1.e4143094c89f6p-16,  -0x1.38f645d889f36p-17,
      -0x1.1bf0667abbfdbp-17, 0x1.d95d7bebb1cddp-18,  0x1.5f48ae34b4eb4p-20,  -0x1.913cff4d0c3afp-19,
      0x1.15e64008f5c98p-24,  0x1.dc86ecf254d1ap-21,  -0x1.14ab294187cb2p-24, -0x1.3fda757bb51d9p-23};
  // x / sqrt(w) in log(w) - 5, from w = 25; approximation error 1.5e-16.
  double quantile_far[20] = {
      0x1.672179830f9d2p+0,   0x1.268e132c651a9p-7,   -0x1.b222a94599856p-9,  0x1.74d87987bcbdbp-11,
      -0x1.4fc42aa65b457p-14, -0x1.bd83d78be6123p-19, 0x1.ed8c746e2b27cp-19,  -0x1.f42073759e7f8p-21,
      0x1.4901d5b69f822p-23,  -0x1.23ba9e46773ddp-26, 0x1.71d954e738f94p-31,  0x1.0cc4c23c886bap-32,
      -0x1.65a118d0947d6p-34, 0x1.fc0c017cc87c8p-37,  -0x1.efbcdad510c7dp-40, 0x1.9469ca3c2741fp-42,
      -0x1.251ba50aaa8cfp-47, -0x1.ff0199ad14be5p-45, 0x1.520d90d84b1f4p-48,  0x1.f7139accde981p-49};
};

// Sixteen entries are one AVX-512 permute, and lie in one row of a GPU's shared-memory banks.
struct alignas(64) Tables {
  // 2^(i / 16), with i / 16 taken from the exponent's bits.
  double power_of_two[16] = {0x1.0000000000000p+0, 0x1.fb5586cf9890fp-1, 0x1.f72b83c7d517bp-1, 0x1.f387a6e756238p-1,
                             0x1.f06fe0a31b715p-1, 0x1.edea64c123422p-1, 0x1.ebfdad5362a27p-1, 0x1.eab07dd485429p-1,
                             0x1.ea09e667f3bcdp-1, 0x1.ea11473eb0187p-1, 0x1.eace5422aa0dbp-1, 0x1.ec49182a3f090p-1,
                             0x1.ee89f995ad3adp-1, 0x1.f199bdd85529cp-1, 0x1.f5818dcfba487p-1, 0x1.fa4afa2a490dap-1};
  // About -2 / c, for 16 cell centres c from 0.75 to 1.5.
  double log_scale[16] = {-0x1.55555bf6e078bp+1, -0x1.47ae1a67399c8p+1, -0x1.3b13a208140ccp+1, -0x1.2f6853accb3fep+1,
                          -0x1.24923cec8383ap+1, -0x1.1a7b86461181ep+1, -0x1.111101faada82p+1, -0x1.0842228bebe70p+1,
                          -0x1.0000000000000p+1, -0x1.e1e1d2e81ab48p+0, -0x1.c71c79c983c91p+0, -0x1.af2871efabbe7p+0,
                          -0x1.9999a1e84c3a7p+0, -0x1.86186fddbf92bp+0, -0x1.745d25c39e4a5p+0, -0x1.642c733c9bee0p+0};
  // -2 log(c), for the exact c of log_scale.
  double minus_two_log[16] = {0x1.269634f7eef1cp-1,  0x1.f991ebd062f41p-2,  0x1.a93e70fd2d8f1p-2,
                              0x1.5bf43b839f1c0p-2,  0x1.1178929a1517ep-2,  0x1.933500cd8c0c8p-3,
                              0x1.0858a90a0a39cp-3,  0x1.0418078ff22bcp-4,  0x0.0p+0,
                              -0x1.f0a40a975422ap-4, -0x1.e2702ecd0dbf3p-3, -0x1.5ff2e9d809a9fp-2,
                              -0x1.c8ff52f02ce9cp-2, -0x1.1675a514a4310p-1, -0x1.46189447d3665p-1,
                              -0x1.739db41d7e0f4p-1};
};

}  // namespace lockstep
