// Batches' arrays on their way to places that follow one another on the GPU, each on 16 bytes.
#pragma once

#include "engine/cuda/staging.hpp"
#include "engine/cuda/table_places.hpp"

namespace lockstep {

std::size_t padded_bytes(const auto& array) { return (std::span(array).size_bytes() + 15) / 16 * 16; }

class Shipment {
 public:
  // It starts with the tables.
  Shipment(TablePlaces places, char* first);

  const double* tables_of(const Batch& batch) const {
    return reinterpret_cast<const double*>(first_) + places_.origin_of(batch);
  }

  // Returns where it will be. With `moved`, it is that batch's steps' numbers, whose positions are moved on the way.
  template <class T>
  const T* add(std::span<const T> array, const Batch* moved = nullptr) {
    return reinterpret_cast<const T*>(add_bytes(bytes_of(array), moved));
  }

  // Sends what is left of all that lies before a place, or of all if that is null.
  void send_until(const void* end, Staging& staging, const Stream& stream, Progress& progress);

 private:
  struct Parcel {
    std::string_view bytes;
    std::size_t start;
    const Batch* moved;
  };

  static std::size_t bytes_in(std::span<const Parcel> load);
  const char* add_bytes(std::string_view bytes, const Batch* moved);
  void gather(std::span<const Parcel> load, char* to) const;
  void send_unpinned(std::span<const Parcel> load, const Stream& stream) const;

  TablePlaces places_;
  char* first_;
  std::size_t size_ = 0;
  std::vector<Parcel> parcels_;
  std::vector<std::size_t> loads_;  // the first parcel of each that is sent at once
  std::size_t sent_loads_ = 0;
};

}  // namespace lockstep
