// The variance of the short rate that a swaption's normal vol implies.
#pragma once

#include <optional>
#include <vector>

namespace lockstep {

struct FixedPayment {
  double life;      // in years from the swaption's expiry
  double accrual;   // in years
  double discount;  // forward, from the expiry
};

// Of x at the expiry, on which alone the price depends. Without a strike, it is at the money. There is none if no
// variance gives that price.
std::optional<double> implied_rate_variance(const std::vector<FixedPayment>& payments, std::optional<double> strike,
                                            double expiry, double normal_vol, double reversion);

}  // namespace lockstep
