#pragma once

#include <string>

#include <boost/beast/http/basic_parser.hpp>

#include "mcp/http/message.hpp"

namespace autogate::mcp::http::inbound {

/// Beast's parser, filling our own Request.
class RequestParser final : public boost::beast::http::basic_parser<true> {
 public:
  static constexpr std::uint32_t largest_head = 64U << 10U;

  RequestParser(Request& request, std::size_t largest_body) : request_(request) {
    request_.headers.clear();
    header_limit(largest_head);
    body_limit(largest_body);
  }

  [[nodiscard]] bool knows_chunks() const { return version_ >= 11; }

 private:
  using Code = boost::system::error_code;
  using Text = boost::beast::string_view;

  void on_request_impl(boost::beast::http::verb, Text method, Text target, int version,
                       Code&) override {
    request_.method = method;
    request_.target = target;
    version_ = version;
  }
  void on_field_impl(boost::beast::http::field, Text name, Text value, Code&) override {
    // Trailers would come after the headers have been checked.
    if (!is_header_done()) request_.headers.emplace_back(name, value);
  }
  void on_body_init_impl(const boost::optional<std::uint64_t>& length, Code&) override {
    if (length) request_.body.reserve(*length);
  }
  std::size_t on_body_impl(Text bytes, Code&) override {
    request_.body.append(bytes.data(), bytes.size());
    return bytes.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, Code& code) override {
    return on_body_impl(bytes, code);
  }
  void on_response_impl(int, Text, int, Code&) override {}
  void on_header_impl(Code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Code&) override {}
  void on_finish_impl(Code&) override {}

  Request& request_;
  int version_ = 11;
};

}  // namespace autogate::mcp::http::inbound
