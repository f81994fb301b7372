#pragma once

// g++ and clang++ say in different ways which sanitizer a build has.
#ifdef __has_feature
#define GRITE_HAS_FEATURE(name) __has_feature(name)
#else
#define GRITE_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || GRITE_HAS_FEATURE(address_sanitizer)
#define GRITE_ADDRESS_SANITIZER
#endif

namespace grite {

/// Such a program maps terabytes of addresses as it starts, so it cannot run under a cap on memory.
#if defined(GRITE_ADDRESS_SANITIZER) || defined(__SANITIZE_THREAD__) || GRITE_HAS_FEATURE(thread_sanitizer)
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

}  // namespace grite
