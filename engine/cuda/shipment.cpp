// Gathers arrays into loads that fit a pinned buffer.
#include "engine/cuda/shipment.hpp"

#include <utility>

namespace lockstep {

Shipment::Shipment(TablePlaces places, char* first) : places_(std::move(places)), first_(first) {
  for (const std::span<const double> table : places_.tables()) add(table);
}

const char* Shipment::add_bytes(std::string_view bytes, const Batch* moved) {
  const std::size_t start = std::exchange(size_, size_ + padded_bytes(bytes));
  if (!bytes.empty()) {
    if (loads_.empty() || size_ - parcels_[loads_.back()].start > Staging::slot_bytes)
      loads_.push_back(parcels_.size());
    parcels_.push_back({bytes, start, moved});
  }
  return first_ + start;
}

void Shipment::send_until(const void* end, Staging& staging, const Stream& stream, Progress& progress) {
  const std::size_t first = sent_loads_;
  while (sent_loads_ < loads_.size() && (end == nullptr || first_ + parcels_[loads_[sent_loads_]].start < end))
    ++sent_loads_;
  if (loads_.size() == 1 && sent_loads_ > first) return send_unpinned(parcels_, stream);
  const auto send_load = [&](std::size_t k, const Staging::Slot& slot) {
    const std::size_t i = first + k;
    const std::span load(parcels_.data() + loads_[i],
                         parcels_.data() + (i + 1 < loads_.size() ? loads_[i + 1] : parcels_.size()));
    if (bytes_in(load) > Staging::slot_bytes) return send_unpinned(load, slot.stream());
    gather(load, slot.data());
    slot.upload(first_ + load.front().start, bytes_in(load));
  };
  staging.share(sent_loads_ - first, send_load, progress);
}

std::size_t Shipment::bytes_in(std::span<const Parcel> load) {
  return load.back().start + padded_bytes(load.back().bytes) - load.front().start;
}

void Shipment::gather(std::span<const Parcel> load, char* to) const {
  for (const auto& [bytes, start, moved] : load) {
    char* const copy = to + (start - load.front().start);
    std::fill(std::ranges::copy(bytes, copy).out, copy + padded_bytes(bytes), 0);
    if (moved != nullptr) places_.move_positions(*moved, copy);
  }
}

void Shipment::send_unpinned(std::span<const Parcel> load, const Stream& stream) const {
  std::vector<char> copy(bytes_in(load));
  gather(load, copy.data());
  stream.upload<char>(first_ + load.front().start, copy);
  stream.wait();
}

}  // namespace lockstep
