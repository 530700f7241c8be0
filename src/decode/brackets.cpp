#include "decode/json_cutter.h"

#include <bit>

// The linker for macOS lacks what __builtin_cpu_supports reads.
#if defined(__x86_64__) && !defined(__APPLE__)
#define TRUESTATUS_AVX2
#include <immintrin.h>
#endif

namespace truestatus::decode {
namespace {

#if defined(TRUESTATUS_AVX2)

constexpr size_t kBlock = 64;

// One bit for each byte of the block that equals `wanted`.
[[gnu::target("avx2")]] inline uint64_t Where(__m256i low, __m256i high, char wanted) {
  const __m256i pattern = _mm256_set1_epi8(wanted);
  const auto first = static_cast<uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(low, pattern)));
  const auto second = static_cast<uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(high, pattern)));
  return uint64_t{second} << 32U | first;
}

// Each bit becomes the parity of those up to it, which turns quotes into the spans between them.
[[gnu::target("pclmul")]] inline uint64_t RunningParity(uint64_t bits) {
  const __m128i product =
      _mm_clmulepi64_si128(_mm_cvtsi64_si128(static_cast<int64_t>(bits)), _mm_set1_epi8(-1), 0);
  return static_cast<uint64_t>(_mm_cvtsi128_si64(product));
}

// The bytes that follow an escaping backslash. `carry` links one block to the next.
inline uint64_t EscapedBytes(uint64_t backslashes, bool& carry) {
  uint64_t escaped = carry ? 1 : 0;
  carry = false;
  for (backslashes &= ~escaped; backslashes != 0;) {
    const uint64_t first = backslashes & -backslashes;
    escaped |= first << 1U;
    carry = first >> 63U != 0;
    backslashes &= ~(first | first << 1U);
  }
  return escaped;
}

[[gnu::target("avx2,pclmul,popcnt,bmi")]] size_t SkipNestedAvx2(std::string_view bytes,
                                                                Nesting& nesting) {
  Nesting state = nesting;
  size_t at = 0;
  for (; at + kBlock <= bytes.size(); at += kBlock) {
    const __m256i low = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&bytes[at]));
    const __m256i high = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&bytes[at + 32]));
    const uint64_t escaped = EscapedBytes(Where(low, high, '\\'), state.escaped);
    const uint64_t quoted =
        RunningParity(Where(low, high, '"') & ~escaped) ^ (state.in_string ? ~uint64_t{0} : 0);
    state.in_string = quoted >> 63U != 0;

    // Square and curly brackets differ in this bit alone.
    const __m256i low_curly = _mm256_or_si256(low, _mm256_set1_epi8(0x20));
    const __m256i high_curly = _mm256_or_si256(high, _mm256_set1_epi8(0x20));
    const uint64_t opens = Where(low_curly, high_curly, '{') & ~(quoted | escaped);
    const uint64_t closes = Where(low_curly, high_curly, '}') & ~(quoted | escaped);
    const uint64_t newlines = Where(low, high, '\n');

    const auto closing = static_cast<size_t>(std::popcount(closes));
    // Only with this many closing brackets can the end lie in this block.
    for (uint64_t rest = closing >= state.depth ? closes : 0; rest != 0; rest &= rest - 1) {
      const uint64_t so_far = rest ^ (rest - 1);
      const int balance = std::popcount(closes & so_far) - std::popcount(opens & so_far);
      if (balance != static_cast<int64_t>(state.depth)) continue;
      nesting = {.newlines = state.newlines + std::popcount(newlines & so_far)};
      return at + std::popcount(so_far);
    }
    state.depth += std::popcount(opens) - closing;
    state.newlines += std::popcount(newlines);
  }
  nesting = state;
  return at + SkipNestedPortably(bytes.substr(at), nesting);
}

#endif

}  // namespace

size_t SkipNested(std::string_view bytes, Nesting& nesting) {
#if defined(TRUESTATUS_AVX2)
  static const bool kHasAvx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("pclmul") &&
                               __builtin_cpu_supports("popcnt") && __builtin_cpu_supports("bmi");
  if (kHasAvx2) return SkipNestedAvx2(bytes, nesting);
#endif
  return SkipNestedPortably(bytes, nesting);
}

size_t SkipNestedPortably(std::string_view bytes, Nesting& nesting) {
  Nesting state = nesting;
  size_t at = 0;
  while (at < bytes.size() && state.depth > 0) {
    const char byte = bytes[at++];
    if (byte == '\n') ++state.newlines;
    if (state.escaped || byte == '\\') {
      state.escaped = !state.escaped;
    } else if (byte == '"') {
      state.in_string = !state.in_string;
    } else if (!state.in_string) {
      if (byte == '{' || byte == '[') ++state.depth;
      if (byte == '}' || byte == ']') --state.depth;
    }
  }
  nesting = state;
  return at;
}

}  // namespace truestatus::decode
