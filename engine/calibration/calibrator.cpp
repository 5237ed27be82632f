// What each kind of fit is known by.
#include "engine/calibration/calibrator.hpp"

#include <fmt/ranges.h>

#include "engine/program/pool.hpp"

namespace lockstep {

template <class Fit, class Make>
Known<Fit> Calibrator::remembered(std::string_view subject, const VolQuotes& quotes, const Known<Fit>& start,
                                  const Make& make) const {
  const Sha256 key = raw_sha256([&](const AddBytes& add) {
    add(fmt::format("{} {} {};", subject, quotes.smiles.size(), quotes.dividends.size()));
    add(bytes_of(std::span<const unsigned char>(start.key)));
    add(bytes_of(std::span(quotes.dividends)));
    for (const SmileQuotes& smile : quotes.smiles) {
      add(fmt::format("{} {};", smile.expiry, smile.quotes.size()));
      add(bytes_of(std::span(smile.quotes)));
    }
  });
  if (std::shared_ptr<const Fit> known = cache_.find<Fit>(key)) return {std::move(known), key};
  Progress progress(control_);
  const auto made = std::make_shared<const Fit>(make(progress));
  cache_.keep(key, made, made->bytes());
  return {made, key};
}

Known<LocalVolFit> Calibrator::local_vol(const VolQuotes& quotes, const Known<LocalVolFit>& start) const {
  return remembered("local vol", quotes, start,
                    [&](Progress& progress) { return fit_local_vol(quotes, start.fit.get(), progress); });
}

Known<ParameterFit> Calibrator::parameters(const ModelToFit& given, const VolQuotes& quotes,
                                           const Known<ParameterFit>& start) const {
  std::string subject = fmt::format("model {} {}", given.model.index(), fmt::join(given.keys, " "));
  Model model = given.model;
  for (const FitNumber& number : fit_numbers(model))
    subject += number.value != nullptr ? fmt::format(" {}", *number.value) : " by time";
  for (const SmileQuotes& smile : quotes.smiles) subject += fmt::format(" {}", given.variance.integral(smile.expiry));
  return remembered(subject, quotes, start,
                    [&](Progress& progress) { return fit_parameters(given, quotes, start.fit.get(), progress); });
}

SharedValues Calibrator::particle_means(const ParticleTask& task) const {
  const Sha256 key = raw_sha256([&](const AddBytes& add) {
    add("particles;");
    add(task.identity);
  });
  SharedValues means = cache_.find<std::vector<double>>(key);
  if (means && means->size() >= task.steps.size() * hat_numbers) return means;
  Progress progress(control_);
  means = std::make_shared<const std::vector<double>>(run_(task, progress));
  if (!task.identity.empty()) cache_.keep(key, means, means->size() * sizeof(double));
  return means;
}

}  // namespace lockstep
