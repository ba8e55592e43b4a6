#include "gateway/cli/terminal.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <iostream>
#include <utility>

#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "policy/text.hpp"

namespace autogate::cli {
namespace {

bool shows_styles() {
  static const bool shows = [] {
    const char* refusal = std::getenv("NO_COLOR");
    const char* type = std::getenv("TERM");
    return isatty(STDOUT_FILENO) == 1 && (refusal == nullptr || *refusal == '\0') &&
           (type == nullptr || std::string_view(type) != "dumb");
  }();
  return shows;
}

/// The columns that the character starting with `byte` takes; none for its further bytes. From
/// U+3000 on all count as wide, since a guess on that side never overruns a line.
std::size_t columns_of(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  if ((value & 0xC0U) == 0x80) return 0;
  return value >= 0xE3 ? 2 : 1;
}

/// How many bytes of `line` fit in `width` columns; at least one character.
std::size_t fitting_bytes(std::string_view line, std::size_t width) {
  std::size_t used = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    used += columns_of(line[at]);
    if (used > width && at > 0 && columns_of(line[at]) > 0) return at;
  }
  return line.size();
}

}  // namespace

std::string styled(Style style, std::string_view text) {
  constexpr std::array<std::string_view, 7> codes{"0", "1", "2", "31", "32", "33", "36"};
  if (style == Style::plain || text.empty() || !shows_styles()) return std::string(text);
  std::string out = "\x1b[";
  out.append(codes[static_cast<std::size_t>(style)]).append("m").append(text).append("\x1b[0m");
  return out;
}

Style style_of(policy::DiffLine::Type type, Style unchanged) {
  if (type == policy::DiffLine::Type::added) return Style::green;
  return type == policy::DiffLine::Type::removed ? Style::red : unchanged;
}

std::optional<std::size_t> terminal_width() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  bool in_style = false;
  for (const char byte : text) {
    if (in_style || byte == '\x1b') {
      in_style = byte != 'm';
    } else {
      width += columns_of(byte);
    }
  }
  return width;
}

std::vector<std::string_view> wrapped(std::string_view line, std::size_t width) {
  std::vector<std::string_view> pieces;
  do {
    pieces.push_back(line.substr(0, fitting_bytes(line, width)));
    line.remove_prefix(pieces.back().size());
  } while (!line.empty());
  return pieces;
}

std::string shortened(std::string_view line, std::size_t width) {
  if (fitting_bytes(line, width) == line.size()) return std::string(line);
  return std::string(line.substr(0, fitting_bytes(line, width - 1))) + "…";
}

std::string table(const std::vector<std::string>& heading,
                  std::vector<std::vector<std::string>> rows) {
  if (!heading.empty()) {
    for (std::string& title : *rows.insert(rows.begin(), heading)) {
      title = styled(Style::bold, title);
    }
  }
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], display_width(row[column]));
    }
  }
  std::string out;
  for (const auto& row : rows) {
    std::size_t padding = 0;
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (!row[column].empty()) out.append(std::exchange(padding, 0), ' ').append(row[column]);
      padding += widths[column] - display_width(row[column]) + 2;
    }
    out += '\n';
  }
  return out;
}

std::string rough_duration(std::chrono::system_clock::duration duration) {
  const long seconds = std::max(std::chrono::round<std::chrono::seconds>(duration).count(), 0L);
  if (seconds < 100) return std::to_string(seconds) + " s";
  if (seconds < 6000) return std::to_string((seconds + 30) / 60) + " min";
  if (seconds < 172'800) return std::to_string((seconds + 1800) / 3600) + " h";
  return std::to_string(seconds / 86'400) + " d";
}

std::string percentage(std::int64_t part, std::int64_t whole) {
  const std::int64_t tenths = (part * 1000 + whole / 2) / whole;
  return std::to_string(tenths / 10) + '.' + std::to_string(tenths % 10) + '%';
}

bool stdin_is_terminal() { return isatty(STDIN_FILENO) == 1; }

bool answer_is_ready() {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, 0) > 0;
}

void discard_typed_input() { tcflush(STDIN_FILENO, TCIFLUSH); }

std::optional<std::string> read_answer() {
  if (!stdin_is_terminal()) return std::nullopt;
  // Unbuffered, so that `answer_is_ready` and `discard_typed_input` see all that is left.
  std::string line;
  for (char letter = 0; letter != '\n' && letter != '\r';) {
    const ssize_t count = read(STDIN_FILENO, &letter, 1);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0 && line.empty()) return std::nullopt;
    if (count <= 0) break;
    line += letter;
  }
  return policy::lower(policy::trim(line));
}

bool confirm(std::string_view question) {
  std::cout << question << " [y/N] " << std::flush;
  const std::optional<std::string> answer = read_answer();
  if (!answer) std::cout << '\n';
  return answer == "y" || answer == "yes";
}

}  // namespace autogate::cli
