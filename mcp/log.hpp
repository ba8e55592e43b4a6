#pragma once

#include <string_view>

// The program's own messages, on stderr. Control characters in them are shown as escapes.
namespace autogate::log {

enum class Format { text, json };

/// Call before any other thread starts.
void set_format(Format format);

void info(std::string_view message);
void warn(std::string_view message);
void error(std::string_view message);

}  // namespace autogate::log
