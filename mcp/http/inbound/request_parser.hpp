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
    if (is_header_done()) return;
    // The last request's strings are written over, which spares their allocation.
    if (fields_ == request_.headers.size()) request_.headers.emplace_back();
    auto& [kept_name, kept_value] = request_.headers[fields_++];
    kept_name.assign(name.data(), name.size());
    kept_value.assign(value.data(), value.size());
  }
  void on_header_impl(Code&) override { request_.headers.resize(fields_); }
  void on_body_init_impl(const boost::optional<std::uint64_t>& length, Code&) override {
    announced_ = length.value_or(0);
  }
  std::size_t on_body_impl(Text bytes, Code&) override {
    // The length is believed only once a good part has come, so that a bare claim costs nothing.
    constexpr std::size_t believed_multiple = 16;
    std::string& body = request_.body;
    if (announced_ > body.capacity() &&
        announced_ <= believed_multiple * (body.size() + bytes.size())) {
      body.reserve(announced_);
    }
    body.append(bytes.data(), bytes.size());
    return bytes.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, Code& code) override {
    return on_body_impl(bytes, code);
  }
  void on_response_impl(int, Text, int, Code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Code&) override {}
  void on_finish_impl(Code&) override {}

  Request& request_;
  int version_ = 11;
  std::size_t fields_ = 0;
  std::size_t announced_ = 0;
};

}  // namespace autogate::mcp::http::inbound
