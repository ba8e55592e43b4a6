#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// Tests sixteen bytes at a time, with the compiler's portable vectors.
namespace autogate::mcp::blocks {

using Block = unsigned char __attribute__((vector_size(16)));
inline constexpr std::ptrdiff_t size = sizeof(Block);
static_assert(std::endian::native == std::endian::little);

inline Block load(const char* at) {
  Block block;
  std::memcpy(&block, at, sizeof block);
  return block;
}

/// Bit N is the top bit of byte N, which a comparison sets where it holds.
template <typename Vector>
std::uint64_t bits(Vector bytes) {
#ifdef __SSE2__
  return static_cast<unsigned>(_mm_movemask_epi8(std::bit_cast<__m128i>(bytes)));
#else
  const auto gather = [](std::uint64_t half) {
    return ((half & 0x8080808080808080U) * 0x0002040810204081U) >> 56U;
  };
  const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2> >(bytes);
  return gather(low) | gather(high) << 8U;
#endif
}

/// One bit for each of the 64 bytes from `at`, set where `wanted` holds.
template <typename Test>
std::uint64_t bits_of_64(const char* at, Test wanted) {
  return bits(wanted(load(at))) | bits(wanted(load(at + 16))) << 16U |
         bits(wanted(load(at + 32))) << 32U | bits(wanted(load(at + 48))) << 48U;
}

/// The first byte for which `wanted` holds, or `end`. `wanted` takes a byte or a Block.
template <typename Test>
const char* find(const char* at, const char* end, Test wanted) {
  for (; end - at >= size; at += size) {
    if (const std::uint64_t found = bits(wanted(load(at)))) return at + std::countr_zero(found);
  }
  while (at != end && !wanted(static_cast<unsigned char>(*at))) ++at;
  return at;
}

}  // namespace autogate::mcp::blocks
