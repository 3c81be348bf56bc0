#include "framework/mca/selection.hpp"
#include "params/parse.hpp"
#include "params/sources.hpp"
#include "tests/support/shell.hpp"

#include <random>

namespace mpitap::test {
namespace {

using namespace std::chrono_literals;
using Type = Parameter::Type;
using params::Words;

Parameters::Value parse(Type type, const std::string& text) {
    return params::parse({.type = type}, text);
}

TEST(Parse, AcceptsWhatPeopleType) {
    using Value = Parameters::Value;
    EXPECT_EQ(parse(Type::boolean, " Yes "), Value(true));
    EXPECT_EQ(parse(Type::boolean, "OFF"), Value(false));
    EXPECT_EQ(parse(Type::integer, "+010"), Value(std::int64_t{10}));
    EXPECT_EQ(parse(Type::size, "1.5G"), Value(std::int64_t{3} << 29));
    EXPECT_EQ(parse(Type::size, "64 KiB"), Value(std::int64_t{65536}));
    EXPECT_EQ(parse(Type::duration, "0.25s"), Value(250'000'000ns));
    EXPECT_EQ(parse(Type::duration, "0"), Value(0ns));
    EXPECT_EQ(parse(Type::list, " a, b ,"), Value(Words{"a", "b"}));
    EXPECT_EQ(params::parse({.type = Type::enumeration, .choices = "on,Off"}, "OFF"),
              Value(std::string("Off")));
    EXPECT_EQ(parse(Type::path, "~/x"), Value(std::getenv("HOME") + std::string("/x")));
}

TEST(Parse, RejectsTheRest) {
    for (const char* text : {"", "abc", "1.5", "1k", "1,000", "+-1", "9223372036854775808"})
        EXPECT_THROW(parse(Type::integer, text), params::Error) << text;
    for (const char* text : {"", "-1", "1X", "nan", "inf", "1e30", "1,5G", "K"})
        EXPECT_THROW(parse(Type::size, text), params::Error) << text;
    for (const char* text : {"5", "1m", "-1s", "1e9h"})
        EXPECT_THROW(parse(Type::duration, text), params::Error) << text;
    EXPECT_THROW(parse(Type::boolean, "2"), params::Error);
}

TEST(Parse, RangesHoldInEveryUnit) {
    const Parameter size{.type = Type::size, .minimum = "2K", .maximum = "3M"};
    std::mt19937 random(1);
    for (int i = 0; i < 2000; ++i) {
        const auto number = static_cast<std::int64_t>(random() % 5000);
        const std::size_t unit = random() % 3;
        const std::int64_t bytes = number << (10 * unit);
        const std::string text = std::to_string(number) + "bkM"[unit];
        if (bytes >= 2 << 10 && bytes <= 3 << 20)
            EXPECT_EQ(params::parse(size, text), Parameters::Value(bytes));
        else
            EXPECT_THROW(params::parse(size, text), params::Error) << text;
    }
}

TEST(Suggestion, FindsTheNameAfterAnyOneSlip) {
    const Words names{"module", "module_base_heartbeat", "module_base_storage", "output", "clock"};
    std::mt19937 random(2);
    for (int i = 0; i < 500; ++i) {
        const std::string& name = names[random() % names.size()];
        std::string typed = name;
        typed.replace(random() % name.size(), random() % 2, random() % 2, 'z');
        EXPECT_EQ(params::suggestion(typed, names), "; did you mean '" + name + "'?") << typed;
    }
    EXPECT_EQ(params::suggestion("zzzzzzzz", names), "");
}

class File : public Shell {
protected:
    Words settings_in(const std::string& content) const {
        write("f.yaml", content);
        Words settings;
        for (const auto& assignment : params::read_file(directory / "f.yaml"))
            settings.push_back(assignment.name + "=" + assignment.text);
        return settings;
    }
};

TEST_F(File, ReadsTheSameHoweverItWasSaved) {
    std::string wide = "\xff\xfe";
    for (const char letter : std::string("a_b: 1\nc: x,y\n"))
        wide += {letter, '\0'};
    for (const std::string& content :
         Words{"a_b: 1\nc: x,y", "\uFEFFa_b: 1\r\nc: x,y\r\n",
               "---\na:\n  b: '1' # note\nc:\n- x\n- y\n...\n", "a: {b: \"1\"}\n---\nc: [x, y]\n",
               "# note\ra_b: 1\rc: x,y\r", wide})
        EXPECT_THAT(settings_in(content), ElementsAre("a_b=1", "c=x,y")) << content;
    EXPECT_THAT(settings_in(""), IsEmpty());
    EXPECT_THAT(settings_in("# only a comment\n---\n"), IsEmpty());
}

TEST_F(File, NamesTheLineOfAMistake) {
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"a = 1\n", "f.yaml:1: expected lines of the form"},
        {"a: 1\nb:\nc: 2\n", "f.yaml:2: 'b' has no value"},
        {"a_b: 1\na:\n  b: 2\n", "f.yaml:3: 'a_b' is already set"},
        {"a: 1\nb: [1\n", "not valid YAML"},
        {"# note\n, a: 1\n", "f.yaml:2: not valid YAML: a stray comma"},
        {"{a: 1},\n", "a stray comma"},
        {"a:\n\tb: 1\n\tc: 2\n", "indent with spaces"},
        {"a: 1\nb:\u00a02\nc: 3\n", "no-break space"},
        {"a: &x\n  b: *x\n", "too deeply nested"},
        {std::string(2 << 20, '#'), "at most 1 MiB"}};
    for (const auto& mistake : mistakes)
        EXPECT_THAT([&] { settings_in(mistake.first); },
                    testing::ThrowsMessage<params::Error>(HasSubstr(mistake.second)));
}

TEST(Selection, ExcludesFromTheDefaultSet) {
    const mca::Framework framework{
        {.name = "f", .default_value = "a,b,c"}, mca::Framework::Selects::many, true, {}};
    const auto select = [&](const char* request) {
        return mca::requested(framework, params::split(request), {"a", "b", "c", "d"});
    };
    EXPECT_THAT(select("D, a"), ElementsAre("d", "a"));
    EXPECT_THAT(select("^a,c"), ElementsAre("b"));
    EXPECT_THAT(select("all"), ElementsAre("a", "b", "c", "d"));
    EXPECT_THAT(select("none"), IsEmpty());
    for (const char* request : {"e", "^e", "a,^b", "none,a", "^all", "^", ""})
        EXPECT_THROW(select(request), params::Error) << request;
}

} // namespace
} // namespace mpitap::test
