// The notes of bench/jobs/note_*.yaml as a programmer would write them by hand, for both peers. They compare logs, and
// their local vol takes plain Euler steps with no dividends, which is less work than Lockstep's.
#pragma once

#include <cmath>
#include <vector>

#if defined(__CUDACC__)
#define PEER_INLINE __host__ __device__ __forceinline__
#else
#define PEER_INLINE inline __attribute__((always_inline))
#endif

namespace lockstep::bench {

struct alignas(16) VolCell {
  double vol, rise;  // at its lower end, and across it
};

class HandWrittenNote {
 public:
  static constexpr int assets = 3, quarters = 12, quarter_days = 63, cells = 256;
  static constexpr double steps = assets * quarters * quarter_days;  // of a path that is never called

  static PEER_INLINE double flat_vol(int asset) { return asset == 0 ? 0.25 : (asset == 1 ? 0.30 : 0.22); }

  // By quarter, asset and cell. The cells span log returns from -2 to 2.
  static std::vector<VolCell> local_vols() {
    constexpr double rise = -0.001;
    std::vector<VolCell> table;
    table.reserve(std::size_t{quarters} * assets * cells);
    for (int row = 0; row < quarters * assets; ++row) {
      for (int cell = 0; cell < cells; ++cell) table.push_back({flat_vol(row % assets) + rise * (cell - middle), rise});
    }
    return table;
  }

  PEER_INLINE bool is_over() const { return is_over_; }
  PEER_INLINE double value() const { return value_; }

  // Given three independent normals. Each pair of assets has a correlation of 0.5.
  template <bool is_local>
  PEER_INLINE void take_day(double a, double b, double c, const VolCell* table) {
    const double shocks[assets] = {a, a / 2 + std::sqrt(0.75) * b,
                                   a / 2 + std::sqrt(1.0 / 12) * b + std::sqrt(2.0 / 3) * c};
    for (int asset = 0; asset < assets; ++asset) {
      double& x = log_returns_[asset];
      const double vol = is_local ? vol_at(x, table + (quarter_ * assets + asset) * cells) : flat_vol(asset);
      x += (rate - vol * vol / 2) * day + vol * std::sqrt(day) * shocks[asset];
    }
    is_knocked_in_ |= worst() <= log_knock_in;
  }

  PEER_INLINE void observe() {
    const double level = std::exp(worst());
    const double notional = 100 * std::exp(-rate * day * quarter_days * ++quarter_);
    owed_ += 0.025;
    if (level >= 0.7) {
      value_ += notional * owed_;
      owed_ = 0;
    }
    is_over_ = level >= 1 || quarter_ == quarters;
    if (is_over_) value_ += is_knocked_in_ && level < 1 ? notional * level : notional;
  }

 private:
  static constexpr double rate = 0.03, day = 1.0 / 252, log_knock_in = -0.5108256237659907;
  static constexpr int middle = cells / 2;

  // Each is what is quickest on its processor.
  static PEER_INLINE double least(double a, double b) {
#if defined(__CUDA_ARCH__)
    return fmin(a, b);
#else
    return a < b ? a : b;
#endif
  }

  static PEER_INLINE double vol_at(double log_return, const VolCell* row) {
    const double unbounded = log_return * (cells / 4.0) + middle;
#if defined(__CUDA_ARCH__)
    const double position = fmin(fmax(unbounded, 0.0), cells - 1.0);
#else
    const double position = unbounded < 0 ? 0 : (cells - 1 < unbounded ? cells - 1 : unbounded);
#endif
    const int index = static_cast<int>(position);
    const VolCell cell = row[index];
    return cell.vol + cell.rise * (position - index);
  }

  PEER_INLINE double worst() const { return least(log_returns_[0], least(log_returns_[1], log_returns_[2])); }

  double log_returns_[assets] = {};
  double value_ = 0, owed_ = 0;
  int quarter_ = 0;
  bool is_knocked_in_ = false, is_over_ = false;
};

}  // namespace lockstep::bench
