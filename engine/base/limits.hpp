// The limits on a job. docs/jobs.md states the same figures.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lockstep::limits {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

inline constexpr std::size_t job_bytes = 64 * mebibyte;  // with the files that it names
inline constexpr std::size_t job_files = 50'000;
inline constexpr std::size_t kept_bytes = 2 * mebibyte;     // of each file, for a report
inline constexpr std::size_t parsed_values = 16'000'000;    // keys and values as written
inline constexpr std::size_t expanded_values = 32'000'000;  // with each alias counted in full
inline constexpr std::size_t inline_entries = 2'000'000;    // that the YAML scanner must hold at once
inline constexpr std::size_t nesting = 64;
inline constexpr std::size_t name_bytes = 1000;  // of a key or an id

inline constexpr std::size_t trades = 200'000;
inline constexpr std::size_t trade_assets = 256;
inline constexpr std::size_t surface_side = 500;  // expiries, and strikes
inline constexpr std::size_t quotes = 200'000;    // of one asset, which may have as many expiries as a surface
inline constexpr std::size_t dividends = 2000;    // of one asset
inline constexpr std::size_t holidays = 10'000;
inline constexpr std::size_t currencies = 250;
inline constexpr std::size_t legs = 100;
inline constexpr std::size_t swaption_periods = 1000;     // in all its legs
inline constexpr std::size_t swaption_bonds = 1'000'000;  // those times its exercise dates
inline constexpr std::size_t schedule_times = 100'000;
inline constexpr std::size_t job_times = 200'000'000;            // in all schedules together
inline constexpr std::size_t program_bytes = 512 * mebibyte;     // of the distinct schedules, programs and tables
inline constexpr std::size_t path_draws = std::size_t{1} << 20;  // normals that one path takes
inline constexpr std::size_t step_bytes = 256 * mebibyte;        // of the data for one trade's steps
inline constexpr std::size_t traced_bytes = 2048 * mebibyte;     // of the paths returned by one call
inline constexpr std::uint64_t paths = std::uint64_t{1} << 40;
inline constexpr std::uint64_t training_paths = 100'000'000;
inline constexpr std::uint64_t training_bytes = 6144 * mebibyte;
inline constexpr std::uint64_t replicates = 1024;
inline constexpr std::uint64_t sobol_points = std::uint64_t{1} << 32;  // in one replicate
inline constexpr std::uint64_t steps_per_year = 100'000;
inline constexpr double years = 200;
inline constexpr double vol = 5;
inline constexpr double rate = 1;
inline constexpr double rate_vol = 0.2;
inline constexpr double lowest_reversion = -0.5, highest_reversion = 10;
inline constexpr double per_year = 1000;  // kappa, and the intensity of jumps
inline constexpr double payment_lag = 260;

inline constexpr std::size_t scenarios = 10'000;  // with each point of a grid
inline constexpr std::size_t rows = 2'000'000;
inline constexpr std::size_t tags = 100;          // of one trade
inline constexpr std::size_t totals = 1'000'000;  // for the book and each value of a tag, in each scenario
inline constexpr std::size_t confidences = 100;
inline constexpr std::size_t pnl_cross_gamma_assets = 8;
inline constexpr std::size_t risk_assets = 64;  // of a trade, for cross_gamma and inputs
inline constexpr std::uint64_t sweep_paths = std::uint64_t{1} << 32;
inline constexpr std::size_t swept_particle_expiries = 40;      // each takes about 48 more runs of particles
inline constexpr std::size_t tape_bytes = 768 * 1024;           // of one path or antithetic pair
inline constexpr std::size_t sweep_bytes = 256 * mebibyte;      // of one trade's sums
inline constexpr std::size_t perturbed_bytes = 512 * mebibyte;  // of the surfaces that trades' `inputs` share
inline constexpr std::size_t fit_bytes = 256 * mebibyte;        // of the fits that an engine keeps

inline constexpr std::size_t netting_sets = 10'000;
inline constexpr std::size_t netted_trades = 50'000;  // in one set
inline constexpr std::size_t exposure_times = 2000;
inline constexpr std::size_t exposure_quantiles = 10;
inline constexpr std::size_t exposure_points = 2'000'000;              // those times, for all sets
inline constexpr std::size_t recorded_numbers = std::size_t{1} << 17;  // of one of a set's paths
inline constexpr std::size_t netted_states = 1024;                     // of a trade, with the payments that are waiting
inline constexpr std::size_t netted_program_bytes = 4096 * mebibyte;   // of one set's trades
inline constexpr std::size_t panel_bytes = 4096 * mebibyte;            // of the paths that a processor values at once

inline constexpr std::size_t script_bytes = 65'536;  // in all its events
inline constexpr std::size_t script_events = 500;
inline constexpr std::size_t script_variables = 256;
inline constexpr std::size_t script_operations = 10'000;
inline constexpr std::size_t script_times = 200'000;
inline constexpr std::size_t script_nesting = 50;
inline constexpr std::size_t products = 1000;

inline constexpr std::size_t job_faults = 1000;  // reported; any more are left out
inline constexpr std::size_t trade_faults = 10;
inline constexpr std::size_t named_fixings = 800;  // of those that a trade lacks; the rest are counted

}  // namespace lockstep::limits
