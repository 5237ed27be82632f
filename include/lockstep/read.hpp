// Reads jobs from YAML or JSON. Every function throws JobError for text that it refuses.
#pragma once

#include <filesystem>
#include <iosfwd>

#include "lockstep/engine.hpp"

namespace lockstep {

// Keys set in `overrides` replace those of the job and of all its instruments.
Job read_job(const std::filesystem::path& file, const Simulation& overrides = {});

// Texts by name, like "book.csv". A job that names one gets it in place of a file.
using Attachments = std::map<std::string, std::string>;

// `name` stands for the text in messages, and files that the job names are found relative to it.
Job read_job(std::istream& text, const std::filesystem::path& name, const Simulation& overrides = {},
             const Attachments& attachments = {});

// As Job::with_market, for a file or a text that holds what a job has under `market`.
Job with_market(const Job& job, const std::filesystem::path& file, std::optional<Date> valuation_date = {});
Job with_market(const Job& job, std::istream& text, const std::filesystem::path& name,
                std::optional<Date> valuation_date = {}, const Attachments& attachments = {});

// Single values, spelt as in a job. `place` names the value in the message.
std::uint64_t read_whole_number(std::string_view text, const std::string& place);
Date read_date(std::string_view text, const std::string& place);
Generator read_generator(std::string_view text, const std::string& place);
Simd read_simd(std::string_view text, const std::string& place);
void read_device(std::string_view text, const std::string& place, EngineOptions& options);  // sets `device` and `gpu`

}  // namespace lockstep
