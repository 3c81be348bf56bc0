// An event's arguments, stored raw and formatted later, read as printf would have had them.
#include "components/module/probes/arguments.hpp"
#include "framework/store/read/printed.hpp"

#include <gtest/gtest.h>

#include <random>

namespace mpitap {
namespace {

/// Ours, and then the C library's.
std::pair<std::string, std::string> both(const char* format, ...) {
    std::va_list ours, theirs;
    va_start(ours, format);
    va_copy(theirs, ours);
    Printed stored;
    probes::Arguments(format).store(stored, ours);
    std::array<char, 2000> text{};
    (void)std::vsnprintf(text.data(), text.size(), format, theirs);
    va_end(ours);
    va_end(theirs);
    return {store::print(format, {stored.arguments.data(), stored.arguments.size()}), text.data()};
}

TEST(Printed, AgreesWithPrintf) {
    std::mt19937_64 random(4);
    const auto one_of = [&](std::vector<std::string> choices) {
        return choices[random() % choices.size()];
    };
    const auto conversion = [&](const std::vector<std::string>& endings) {
        return one_of({"", " ", "%% "}) + "%" + one_of({"", "-", "+", "0", "#"}) +
               one_of({"", "1", "12"}) + one_of({"", ".", ".3", ".10"}) + one_of(endings);
    };
    for (int trial = 0; trial < 2000; ++trial) {
        const std::string format = conversion({"d", "u", "hhx", "hi", "o"}) + conversion({"s"}) +
                                   conversion({"f", "g", "E", "a"}) +
                                   conversion({"ld", "llu", "zx", "p"}) + " %*.*s" +
                                   conversion({"Lf"}) + "%c";
        const auto [ours, theirs] = both(format.c_str(), static_cast<int>(random()),
                                         one_of({"", "word", "50% \"more\""}).c_str(),
                                         static_cast<double>(static_cast<int>(random())) / 64,
                                         random(), static_cast<int>(random() % 20) - 10,
                                         static_cast<int>(random() % 8) - 2, "abcdefgh", 2.5L, 'z');
        ASSERT_EQ(ours, theirs) << format;
    }
}

TEST(Printed, CutsLongStringsAndKeepsTheRest) {
    const std::string text = both("%s|%s|%d", std::string(500, 'a').c_str(), "tail", 7).first;
    EXPECT_TRUE(text.starts_with(std::string(100, 'a')) && text.ends_with("a...|tail|7")) << text;
    EXPECT_EQ(both("%s", nullptr).first, "(null)");
}

TEST(Printed, RefusesWhatCannotBePutOff) {
    for (const char* format : {"%n", "%m", "%1$d", "%ls", "%d%d%d%d%d%d%d%d%d%d%d%d%d"})
        EXPECT_THROW(probes::Arguments{format}, std::invalid_argument) << format;
}

} // namespace
} // namespace mpitap
