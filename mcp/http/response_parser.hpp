#pragma once

#include <string>

#include <boost/beast/http/basic_parser.hpp>

#include "mcp/http/message.hpp"

namespace autogate::mcp::http {

/// Beast's parser, filling our own Response. The caller bounds the body by taking from it.
class ResponseParser final : public boost::beast::http::basic_parser<false> {
 public:
  static constexpr std::uint32_t largest_head = 64U << 10U;

  explicit ResponseParser(Response& response) : response_(response) {
    response_ = {};
    response_.headers.reserve(8);
    header_limit(largest_head);
    body_limit(UINT64_MAX);
    eager(true);
  }

 private:
  using Code = boost::system::error_code;
  using Text = boost::beast::string_view;

  void on_response_impl(int status, Text, int, Code&) override {
    response_.status = static_cast<unsigned>(status);
  }
  void on_field_impl(boost::beast::http::field, Text name, Text value, Code&) override {
    response_.headers.emplace_back(name, value);
  }
  std::size_t on_body_impl(Text bytes, Code&) override {
    response_.body.append(bytes.data(), bytes.size());
    return bytes.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, Code& code) override {
    return on_body_impl(bytes, code);
  }
  void on_request_impl(boost::beast::http::verb, Text, Text, int, Code&) override {}
  void on_header_impl(Code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Code&) override {}
  void on_finish_impl(Code&) override {}

  Response& response_;
};

}  // namespace autogate::mcp::http
