#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include <boost/json/parse.hpp>

#include "config/calls.hpp"
#include "tests/support/workspace.hpp"

namespace autogate::test {

struct DecisionCase {
  std::string set;  ///< Its file's name, without the extension.
  std::string id;
  std::string label;
  policy::Call call;
};

/// The cases of every `.jsonl` file in `folder`, as calls in the fixture workspace.
inline std::vector<DecisionCase> read_decision_cases(const std::filesystem::path& folder) {
  config::Settings settings;
  settings.policy.places = fixture_places();
  std::vector<DecisionCase> cases;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    if (file.extension() != ".jsonl") continue;
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
      const boost::json::object written = boost::json::parse(line).as_object();
      cases.push_back({file.stem(), written.at("id").as_string().c_str(),
                       written.at("label").as_string().c_str(),
                       config::read_call(settings, written)});
    }
  }
  std::ranges::sort(cases, {}, &DecisionCase::id);
  return cases;
}

}  // namespace autogate::test
