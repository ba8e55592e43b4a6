#pragma once

#include "gateway/clients/install/entry.hpp"

// A remote server's address and headers, as options of autogate and back. Other users can read a
// command line, so whatever may be secret goes through the entry's environment. There the client
// also expands its own kinds of variable, as it did before.
namespace autogate::clients {

[[nodiscard]] bool has_url(const json::value& entry);

/// Why autogate cannot reach this remote server as the client does, if it cannot.
[[nodiscard]] std::optional<std::string> remote_obstacle(const json::value& entry);

/// Takes the remote server's keys out of `entry`, and returns the options that stand for them.
[[nodiscard]] std::vector<std::string> take_remote(const EntryForm& form, json::value& entry);

void put_back_remote(const EntryForm& form, const GateLine& line, json::value& entry);

/// `text`, or if that refers to a value that `take_remote` put in the entry's environment, that
/// value, which is taken out.
[[nodiscard]] std::string from_environment(const EntryForm& form, json::value& entry,
                                           const std::string& text);

/// The name and the value of a `--header`.
[[nodiscard]] std::pair<std::string, std::string> split_header(std::string_view header);

/// Has a client that withholds its environment pass on the variable `name`.
void forward_variable(json::value& entry, std::string_view name);

}  // namespace autogate::clients
