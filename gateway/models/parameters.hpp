#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <boost/json/object.hpp>

#include "mcp/http/url.hpp"
#include "policy/review/prompt.hpp"

namespace autogate::models {

/// The optional parameters of requests to one model, as far as its service is known to take them.
/// data/services.json says which there are.
class Parameters {
 public:
  Parameters(std::string_view provider, const mcp::http::Url& url, std::string_view model);

  void add_to(boost::json::object& body, policy::ReviewStage stage, bool thinks) const;

  /// Gives up what a service's complaint names. False if that is nothing that can be given up.
  bool step_down(std::string_view complaint, bool thinks);

  /// For a model that thinks though told not to. False if it has had room already.
  bool make_room(policy::ReviewStage stage);

 private:
  struct Ladder {
    const boost::json::object* description;
    std::size_t rung = 0;

    [[nodiscard]] bool is_used(bool thinks) const;
  };

  [[nodiscard]] bool may_think() const;

  std::vector<Ladder> ladders_;
  bool thinks_anyway_ = false;
};

/// Merges objects member by member; a null removes its member.
void merge_into(boost::json::object& body, const boost::json::object& changes);

}  // namespace autogate::models
