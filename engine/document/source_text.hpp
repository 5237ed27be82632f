// The text of one file as its parser gets it, and the way back from its marks to lines and columns.
#pragma once

#include <iosfwd>
#include <string_view>

#include "engine/base/job_file.hpp"
#include "lockstep/errors.hpp"

namespace lockstep {

// Positions, lines and columns that go in are the parser's, and count from 0.
class SourceText {
 public:
  // Adds the file's size to `job_bytes`. Throws JobError if it cannot be read, or takes that past the limit. The text
  // ends in a line break.
  SourceText(std::istream& stream, std::string name, std::size_t& job_bytes);

  void prepare_for_yaml();  // without that it is a table, whose columns count cells

  const std::string& name() const { return name_; }
  const JobFile& original() const { return original_; }
  std::string& text() { return text_; }
  std::string_view from(std::size_t position) const;

  // Whether some of it stood in the file as bytes that are not text.
  bool has_stray_bytes(std::string_view scalar) const;

  Location locate(int line, int column) const;

  // Where byte `offset` of a scalar's `value` was typed, whatever its quotes, escapes and indentation.
  Location locate_within(Location scalar, std::size_t position, std::string_view value, std::size_t offset) const;

  // A likely cause of a syntax error, to add to its message.
  std::string hint(std::size_t position) const;

 private:
  std::string name_;
  std::string text_;
  JobFile original_;
  bool has_stray_bytes_ = false;
  bool is_table_ = true;
  int marked_line_ = -1;  // of a file that is one bracketed value, as JSON is
};

}  // namespace lockstep
