#pragma once

#include <span>
#include <string>

#include "gateway/cli/command.hpp"

// What other programs know of our command line, written from the table that parses it.
namespace autogate::cli {

using Commands = std::span<const Command>;

[[nodiscard]] std::string manual_page(Commands commands);
[[nodiscard]] std::string bash_completion(Commands commands);
[[nodiscard]] std::string zsh_completion(Commands commands);
[[nodiscard]] std::string fish_completion(Commands commands);

}  // namespace autogate::cli
