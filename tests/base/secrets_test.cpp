#include "grite/base/secrets.h"

#include <gtest/gtest.h>

namespace grite {
namespace {

// The samples are put together here, so that no scanner takes this file for a leak.
std::string filler(std::size_t size) {
  std::string text;
  while (text.size() < size) text += "a1B2";
  return text.substr(0, size);
}

std::string key_line(const std::string& edge) {
  return "-----" + edge + " OPENSSH PRIVATE KEY-----";
}

TEST(Secrets, ATokenIsMaskedWholeAndTheRestStays) {
  for (const char* prefix :
       {"ghp_",     "github_pat_",   "glpat-",   "glrt-",    "xoxb-1234567890-1234567890123-",
        "xapp-1-",  "sk-ant-api03-", "sk-proj-", "sk-",      "AIza",
        "ya29.",    "GOCSPX-",       "npm_",     "pypi-AgE", "hf_",
        "sk_live_", "rk_live_",      "whsec_",   "eyJhbGci", "eyJ0eXAi",
        "Bearer "}) {
    EXPECT_EQ(mask_secrets("key=" + (prefix + filler(48)) + ", sent"), "key=[masked], sent") << prefix;
  }
}

TEST(Secrets, AnAwsKeyIsFoundByItsCapitalsOrItsName) {
  EXPECT_EQ(mask_secrets("AKIA" + std::string(16, 'Q') + "."), "[masked].");
  EXPECT_EQ(mask_secrets("aws_secret_access_key = " + filler(40)), "aws_secret_access_key = [masked]");
}

TEST(Secrets, PlaceholdersAndMaskedTextHoldNone) {
  for (const std::string& text :
       {"ghp_" + std::string(36, 'x'), std::string("AKIA") + "IOSFODNN7EXAMPLE",
        key_line("BEGIN") + " starts it", mask_secrets("https://me:" + filler(8) + "@example.com")}) {
    EXPECT_FALSE(find_secret(text)) << text;
  }
  for (const char* text :
       {"sk-YOUR_OPENAI_API_KEY_GOES_RIGHT_HERE_PLEASE", "sk-learn-1-3-breaks-the-Pipeline-on-Windows-x64",
        "Bearer YOUR_ACCESS_TOKEN_FROM_THE_DASHBOARD", "ASIAPacificRegionHandlerFactory",
        "postgres://user:password@localhost/db", "https://ci:${TOKEN}@example.com",
        "https://ci:$CI_JOB_TOKEN@example.com", "https://me:<password>@example.com",
        "https://me:***@example.com", "3f786850e387550fdab836ed7e6dc881de23001b",
        "123e4567-e89b-12d3-a456-426614174000"}) {
    EXPECT_FALSE(find_secret(text)) << text;
  }
}

TEST(Secrets, TheFirstIsFoundWithItsKindAndPlace) {
  const Secret secret = find_secret("\x1b[31mghp_" + filler(36) + " hf_" + filler(34)).value_or(Secret{});
  EXPECT_EQ(secret.kind, "a GitHub token");
  EXPECT_EQ(secret.start, 5);
  EXPECT_EQ(secret.size, 40);
}

TEST(Secrets, APrivateKeyIsMaskedToItsFooterOrToTheEnd) {
  const std::string start = "a\n" + key_line("BEGIN") + "\n" + filler(64) + "\n";
  EXPECT_EQ(mask_secrets(start + key_line("END") + "\nb"), "a\n[masked]\nb");
  EXPECT_EQ(mask_secrets(start), "a\n[masked]");
}

TEST(Secrets, OnlyThePasswordOfAUrlIsMasked) {
  EXPECT_EQ(mask_secrets("https://me:p@ss@example.com:8/a@b"), "https://me:[masked]@example.com:8/a@b");
}

TEST(Secrets, OrdinaryTextHoldsNone) {
  for (const std::string& text : {"task-" + filler(40), "ghp_" + filler(8), filler(64),
                                  std::string("sk-learn-is-a-library-with-a-rather-long-name"),
                                  std::string("ssh://git@example.com:22/a:b@c"),
                                  std::string("-----BEGIN CERTIFICATE-----"), std::string()}) {
    EXPECT_FALSE(find_secret(text)) << text;
  }
}

TEST(Secrets, MegabytesOfNearMissesComeBackUnchanged) {
  for (const char* piece : {"sk-", "://", "-----BEGIN ", "ghp_"}) {
    std::string text;
    while (text.size() < (std::size_t{1} << 20)) text += piece;
    EXPECT_TRUE(mask_secrets(text) == text) << piece;
  }
}

}  // namespace
}  // namespace grite
