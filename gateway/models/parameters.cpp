#include "gateway/models/parameters.hpp"

#include <algorithm>
#include <array>

#include <boost/json/parse.hpp>

#include "gateway/models/data.hpp"
#include "policy/review/answer.hpp"
#include "policy/text.hpp"

namespace autogate::models {
namespace {

constexpr int brief_output = 256;
constexpr int thoughtful_output = 2048;
constexpr int second_stage_output = 4096;

const boost::json::object& known_services() {
  static const boost::json::value services =
      boost::json::parse(data_file("services.json"), {}, {.allow_comments = true});
  return services.get_object();
}

const boost::json::value& service_at(std::string_view provider, const mcp::http::Url& url) {
  const auto is_here = [&url](const boost::json::value& ending) {
    const std::string_view text = ending.get_string();
    return url.host.ends_with(text) || url.host_and_port().ends_with(text);
  };
  return *std::ranges::find_if(known_services().at(provider).get_array(), [&](const auto& service) {
    return std::ranges::any_of(service.at("at").get_array(), is_here);
  });
}

void fill_blanks(boost::json::object& rung, policy::ReviewStage stage, int limit) {
  for (auto& member : rung) {
    boost::json::value& value = member.value();
    if (value.is_object()) {
      fill_blanks(value.get_object(), stage, limit);
    } else if (value == "$schema") {
      value = policy::answer_schema(stage);
    } else if (value == "$limit") {
      value = limit;
    }
  }
}

}  // namespace

Parameters::Parameters(std::string_view provider, const mcp::http::Url& url,
                       std::string_view model) {
  for (const boost::json::value& name : service_at(provider, url).at("ladders").get_array()) {
    Ladder ladder{&known_services().at("ladders").at(name.get_string()).get_object()};
    if (const boost::json::value* starts = ladder.description->if_contains("start")) {
      for (const auto& [part, rung] : starts->get_object()) {
        if (model.find(part) != std::string_view::npos) ladder.rung = rung.to_number<std::size_t>();
      }
    }
    ladders_.push_back(ladder);
  }
}

bool Parameters::Ladder::is_used(bool thinks) const {
  const boost::json::value* thinking = description->if_contains("thinking");
  return thinking == nullptr || thinking->get_bool() == thinks;
}

bool Parameters::may_think() const {
  return thinks_anyway_ || std::ranges::any_of(ladders_, [](const Ladder& ladder) {
           return ladder.rung > 0 && !ladder.is_used(true);
         });
}

void Parameters::add_to(boost::json::object& body, policy::ReviewStage stage, bool thinks) const {
  int limit = may_think() ? thoughtful_output : brief_output;
  if (stage == policy::ReviewStage::second) limit = second_stage_output;
  for (const Ladder& ladder : ladders_) {
    if (!ladder.is_used(thinks)) continue;
    boost::json::object rung = ladder.description->at("rungs").at(ladder.rung).get_object();
    fill_blanks(rung, stage, limit);
    merge_into(body, rung);
  }
}

bool Parameters::step_down(std::string_view complaint, bool thinks) {
  const std::string lowered = policy::lower(complaint);
  const auto is_said = [&lowered](std::string_view word) {
    return lowered.find(word) != std::string::npos;
  };
  // Where the parameter itself is unknown, its other values are not worth a request.
  const bool is_unknown =
      std::ranges::any_of(std::array{"unrecognized request argument", "unknown parameter",
                                     "unsupported parameter", "extra inputs", "unknown field"},
                          is_said);
  bool stepped = false;
  for (Ladder& ladder : ladders_) {
    const std::size_t last = ladder.description->at("rungs").get_array().size() - 1;
    const bool is_named = std::ranges::any_of(
        ladder.description->at("words").get_array(),
        [&](const boost::json::value& word) { return is_said(word.get_string()); });
    if (!is_named || !ladder.is_used(thinks) || ladder.rung == last) continue;
    const boost::json::array& rungs = ladder.description->at("rungs").get_array();
    const std::string_view refused = rungs[ladder.rung].get_object().begin()->key();
    const bool skips_values = is_unknown && ladder.description->contains("thinking");
    do {
      ++ladder.rung;
    } while (skips_values && rungs[ladder.rung].get_object().contains(refused));
    stepped = true;
  }
  return stepped;
}

bool Parameters::make_room(policy::ReviewStage stage) {
  if (stage == policy::ReviewStage::second || may_think()) return false;
  thinks_anyway_ = true;
  return true;
}

void merge_into(boost::json::object& body, const boost::json::object& changes) {
  for (const auto& [key, change] : changes) {
    if (change.is_null()) {
      body.erase(key);
    } else if (boost::json::value& present = body[key]; change.is_object()) {
      merge_into(present.is_object() ? present.get_object() : present.emplace_object(),
                 change.get_object());
    } else {
      present = change;
    }
  }
}

}  // namespace autogate::models
