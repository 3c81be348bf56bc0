// Pages of real jobs, used in Chromium through tests/programs/browse.py, which fails if a page logs
// an error or asks for anything. And the program's own names, in every format.
#include "tests/support/shell.hpp"

#include <nlohmann/json.hpp>

#include <sstream>

namespace mpitap::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::EndsWith;
using testing::MatchesRegex;
using testing::StartsWith;

/// A step of browse.py, and what it must print if it reads.
struct Step {
    Step(const char* step) : words(step) {}
    Step(std::string step, testing::Matcher<std::string> prints)
        : words(std::move(step)), expected(std::move(prints)) {}

    std::string words;
    std::optional<testing::Matcher<std::string>> expected;
};

class Html : public Job {
protected:
    void make_page(const std::string& options = "", const std::string& page = "page.html") const {
        ok("mpitap report out --format html -o " + page + " " + options);
    }

    void browse(const std::vector<Step>& steps) const {
        std::string script;
        for (const Step& step : steps)
            script += step.words + "\n";
        write("steps", script);
        std::istringstream lines(
            ok("python3 '" + source("tests/programs/browse.py").string() + "' page.html <steps")
                .out);
        for (std::string line; const Step& step : steps)
            if (step.expected) {
                ASSERT_TRUE(std::getline(lines, line)) << step.words;
                EXPECT_THAT(line, *step.expected) << step.words;
            }
    }

    static std::string at(const std::string& mark) { return site("lopsided.c", mark); }
};

/// For what does not depend on the MPI.
using HtmlOnce = Html;

TEST_P(Html, ShowsATracedRunAndCanBeUsed) {
    build("lopsided.c");
    ok(tapped("./lopsided 1500", "-q --trace", 3));
    make_page();
    make_page("--ranks 0 --function MPI_Send", "narrowed.html");
    browse({
        {"read h1", "lopsided"},
        {"read '#findings li:first-child'",
         AllOf(HasSubstr("waiting in MPI_Barrier at " + at("barrier")), HasSubstr("Next: "),
               HasSubstr("MPI_Barrier(W);"))},
        {"read .tile", ContainsRegex("Load balance [0-9.]+%")},

        "point '#ranks canvas' 0.5 0.2",
        {"read '#ranks .tip'", ContainsRegex("^rank 0 .*Collective: 1\\.[0-9]+ s")},
        {"colour '#ranks canvas' 0.7 0.2", "#9163d8"},
        {"colour '#ranks canvas' 0.7 0.68", "#e3e7ee"},

        {"read '#sites tbody tr:first-child .site'",
         StartsWith(at("barrier") + " MPI_Barrier(W);")},
        "click '#sites th:nth-child(5) button'",
        {"read '#sites td:nth-child(5)'", "7|7|3|3|3|3|3|3|1"},
        "press '#sites th:nth-child(5) button' Enter",
        {"read '#sites td:nth-child(5)'", "1|3|3|3|3|3|3|7|7"},
        "click '#sites th:nth-child(8) button'",
        {"read '#sites td:nth-child(8)'", StartsWith("6.00 KiB|700 B|0 B")},
        "click '#sites tbody tr:nth-child(2) button'",
        {"read '#sites .detail .source'", EndsWith("SITE small */")},
        "choose '#sites select' function",
        {"read '#sites tbody tr'", ContainsRegex("MPI_Send [^|]* 10 [^|]* 6.68 KiB 0 B")},

        "press '#matrix canvas' ArrowRight",
        {"read '#matrix .tip'", "rank 1 to rank 2 6.00 KiB 3 messages"},
        "press '#matrix canvas' ArrowUp",
        {"read '#matrix .tip'", "rank 0 to rank 2 nothing on record"},
        {"read '[data-table=\"transport.sizes\"] .histogram'",
         "64 B to 128 B 7 128 B to 2 KiB 0 2 KiB to 4 KiB 3"},
        "point '[data-queue=posted] canvas' 0.5 0.45",
        {"read '[data-queue=posted] .tip'", StartsWith("rank 1 Peak: 7 ")},

        {"read '#timeline .caption'", AllOf(StartsWith("0.00 s to"), HasSubstr("10 messages"))},
        "drag '#timeline canvas' 0.7 0.15 0.72 0.15",
        {"read '#timeline .caption'", MatchesRegex("[0-9.]+ m?s to [0-9.]+ m?s\\.")},
        "point '#timeline canvas' 0.1 0.18",
        {"read '#timeline .tip'", StartsWith("rank 0 MPI_Barrier at " + at("barrier"))},
        "point '#timeline canvas' 0.1 0.72",
        {"read '#timeline .tip'", MatchesRegex("rank 2 at .* Outside MPI")},
        "press '#timeline canvas' 0",
        {"read '#timeline .caption'", StartsWith("0.00 s to")},
        "click '#timeline [title=\"Zoom in\"]'",
        {"read '#timeline .caption'", Not(StartsWith("0.00 s to"))},

        "prefer dark",
        {"colour '#ranks canvas' 0.7 0.2", "#ab86ea"},
        "click '#theme'",
        {"colour '#ranks canvas' 0.7 0.2", "#9163d8"},
        "window 360 700",
        {"ask document.documentElement.scrollWidth", "360"},

        "open narrowed.html",
        {"read header", HasSubstr("Narrowed by")},
        {"read '#sites td:nth-child(5)'", "7"},
        {"colour '#ranks canvas' 0.7 0.35", "#ab86ea"},
    });
}

TEST_P(HtmlOnce, AHangComesFirst) {
    build("stuck.c");
    ok(tapped("./stuck receive_receive", "-q --trace") + R"( >/dev/null 2>&1 &
until mpitap report out 2>/dev/null | grep -q ^Deadlock; do sleep 0.2; done; sleep 1
kill -KILL $(mpitap report out --table run.ranks --format json | grep -o '"pid":[0-9]*' | cut -d: -f2)
wait)");
    make_page();
    browse({
        {"read h2", StartsWith("Deadlock: rank 0 in MPI_Recv at " + site("stuck.c", "receive"))},
        {"read '#sites tbody tr:first-child td:nth-child(6)'", "\u2013"},
        "point '#timeline canvas' 0.8 0.2",
        {"read '#timeline .tip'", AllOf(HasSubstr("MPI_Recv"), EndsWith("It had not returned."))},
    });
}

TEST_P(HtmlOnce, UnknownIsNotZeroAndPluginsAppear) {
    build("lopsided.c");
    build_plugin();
    const std::string rank = "mpitap run -o out --mca mca_component_path plugins --mca module ";
    ok(mpiexec(1) + rank + "sample ./lopsided 0 : -n 2 " + rank + "timing,sample ./lopsided 0");
    make_page();
    make_page("--table sample.counts", "table.html");
    browse({
        "point '#ranks canvas' 0.5 0.2",
        {"read '#ranks .tip'", HasSubstr("Collective: unknown")},
        "click '#ranks summary'",
        {"read '#ranks td:last-child'", "\u2013|13|5"},
        "click '#ranks th:last-child button'",
        "click '#ranks th:last-child button'",
        {"read '#ranks td:last-child'", "5|13|\u2013"},
        {"read '#matrix, #queues, #timeline'", ""},
        "choose '#tables select' sample.counts",
        {"read '#tables tr'", "rank note entered left|0 none 1 1|1 none 1 1|2 none 1 1"},
        "open table.html",
        "click 'th button'",
        "click 'th button'",
        {"read 'h1, tbody tr'", "sample.counts|2 none 1 1|1 none 1 1|0 none 1 1"},
    });
}

TEST_P(HtmlOnce, TenThousandRanks) {
    build("lopsided.c");
    ok(tapped("./lopsided 100", "-q", 3) + " && mv out few && python3 '" +
       source("contrib/overhead/many_ranks.py").string() + "' few out 10000");
    make_page();
    EXPECT_LT(fs::file_size(directory / "page.html"), 8'000'000);
    browse({
        {"read '#ranks .caption'", StartsWith("Each bar is the mean of 100 ranks")},
        "press '#ranks canvas' + + + + + + + + + +",
        {"read '#ranks .tip'", MatchesRegex("rank (499|500)[0-9] [A-Z].*")},
        {"read '#sites tbody tr:first-child td:nth-child(5)'", "10,000"},
        {"read '#matrix .caption'", HasSubstr("sum of 80 \u00d7 80 ranks")},
        "press '#matrix canvas' + + + + + + + +",
        {"read '#matrix .caption'", Not(HasSubstr("sum of"))},
        {"read '[data-table=\"transport.sizes\"] .histogram'",
         "64 B to 128 B 23,338 128 B to 2 KiB 0 2 KiB to 4 KiB 9,999"},
        "choose '#tables select' timing.calls",
        {"read '#tables .reduced'", ContainsRegex("^Of 56666 rows, .* with the largest seconds")},
        {"ask 'document.querySelectorAll(`*`).length < 5000'", "true"},
    });
}

TEST_P(HtmlOnce, WhatIsReducedStillAddsUpAndSaysSo) {
    build("lopsided.c");
    ok(tapped("./lopsided 1500", "-q --trace", 3));
    make_page("--mca format_html_calls 10 --mca format_html_pairs 1");
    make_page("--mca format_html_calls 10 --mca format_html_ranks 2", "rank.html");
    browse({
        {"read '#timeline .reduced'", StartsWith("Of 33 calls, this page holds the 10 longest")},
        "point '#timeline canvas' 0.7 0.18",
        {"read '#timeline .tip'", StartsWith("rank 0 MPI_Barrier at " + at("barrier"))},
        {"read '#matrix .reduced'", HasSubstr("summed in blocks of 4 ranks")},
        "press '#matrix canvas' 0",
        {"read '#matrix .tip'", "ranks 0\u20132 to ranks 0\u20132 6.68 KiB 10 messages"},
        "open rank.html",
        {"read '#timeline .reduced'", ""},
        "point '#timeline canvas' 0.7 0.4",
        {"read '#timeline .tip'", MatchesRegex("rank 2 at .* Outside MPI")},
    });

    const std::string page = read(directory / "page.html"), start = R"(id="data">)";
    nlohmann::json data;
    std::istringstream(page.substr(page.find(start) + start.size())) >> data;
    double sliced = 0;
    for (const auto& view : data.at("views"))
        if (const auto& about = view.at("about"); about.at("name") == "slices")
            for (const auto& row : view.at("rows"))
                for (const double thousandths : row)
                    sliced += thousandths / 1e3 * about.at("facts").at("step").get<double>() / 1e9;
    EXPECT_NEAR(sliced, table("timing.calls").sum("seconds"), 0.01);

    for (const std::string bad : {"format_html_from 1000s", "format_html_ranks 9"}) {
        const Outcome outcome = run("mpitap report out --format html -o bad.html --mca " + bad);
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr(bad.substr(0, bad.find(' '))));
        EXPECT_FALSE(fs::exists(directory / "bad.html"));
    }
}

TEST_P(HtmlOnce, ShowsADifference) {
    build("lopsided.c");
    ok(tapped("./lopsided 0", "-q", 3) + " && mv out before && " +
       tapped("./lopsided 1500", "-q --mca module_queues_budget 2", 3) +
       " && mpitap diff before out --format html >page.html");
    browse({
        {"read '#changes tbody tr:first-child .site'",
         StartsWith(at("barrier") + " MPI_Barrier(W);")},
        {"read h1", "From before to out, for the mean rank"},
        {"read '#changes tbody tr:first-child td:first-child'", "MPI_Barrier"},
        {"read '#changes tbody tr:first-child .worse'", MatchesRegex("\\+([0-9]{3} ms|1\\... s)")},
        {"read '#settings tbody'", HasSubstr("module_queues_budget")},
        "point '#ranks canvas' 0.5 0.2",
        {"read '#ranks .tip'", ContainsRegex("^rank 0 .*Collective: \\+1\\.[0-9]+ s")},
    });
}

class OddNames : public Html {
protected:
    struct Name {
        std::string given, printed, in_json;
    };

    static Name plain(const std::string& name) { return {name, name, name}; }

    void SetUp() override {
        write(file, read(source("tests/programs/odd_names.c")));
        std::string arguments;
        for (const Name& name : names)
            arguments += name.given + '\0';
        write("names", arguments);
        ok("mpicc." + GetParam() + " -g -I'" + (prefix() / "include").string() + "' '" + file +
           "' -o '<b>odd' && xargs -0 -a names " + tapped("'./<b>odd'", "-q --trace", 1));
    }

    const std::string file = "<img src=x onerror=alert(1)>.c";
    const std::vector<Name> names{
        plain("</script><img src=x onerror=alert(1)>"),
        plain("<!--<script> \"q\", 'a' &amp; \\u0041 ${1} \u00e9"),
        plain("=cmd()"),
        plain("+1+1"),
        plain("@SUM(1)"),
        plain("a;=2+2"),
        {"a\t=3+3\n=4+4", "a\\x09=3+3\\x0a=4+4", "a\t=3+3\n=4+4"},
        {"\x1b[2J\x7f\u009b", "\\x1b[2J\\x7f\\x9b", "\x1b[2J\x7f\u009b"},
        {"a\x9b\xff\xe2\x82z", "a\\x9b\\xff\\xe2\\x82z", "a\ufffd\ufffd\ufffdz"},
        {"a\xe2\x80\xaez", "a\\u202ez", "a\xe2\x80\xaez"}}; // NOLINT(misc-misleading-bidirectional)
};

TEST_P(OddNames, StayTextInAPage) {
    make_page();
    std::string listed;
    std::vector<testing::Matcher<std::string>> each;
    for (const Name& name : names) {
        listed += (listed.empty() ? "" : "|") + name.printed;
        each.emplace_back(HasSubstr(name.printed));
    }
    browse({
        {"read h1", "<b>odd"},
        {"read '#sites .site'",
         AllOf(HasSubstr(file + ":"), HasSubstr("<script>alert(1)</script><!--"))},
        "choose '#tables select' transport.collectives",
        {"read '#tables tbody'", testing::AllOfArray(each)},
        "choose '#tables select' probes.events",
        {"read '#tables td:last-child'", listed},
        {"ask 'document.querySelectorAll(`script, img, h1 *`).length'", "2"},
    });
}

TEST_P(OddNames, StayTextInJsonASpreadsheetAndATerminal) {
    const auto report = nlohmann::json::parse(ok("mpitap report out --format json").out);
    for (const auto& [sheet, column] : {std::pair("probes.events", "message"),
                                        std::pair("transport.collectives", "communicator")}) {
        std::vector<std::string> found;
        for (const auto& row : report.at("tables").at(sheet))
            found.push_back(row.at(column));
        for (const Name& name : names)
            EXPECT_THAT(found, testing::Contains(name.in_json)) << sheet;

        // Gnumeric saves a formula as a cell with no ValueType. Spreadsheets also split a line at
        // semicolons and tabs, so those must be inside quotes.
        const std::string csv =
            ok(std::string("mpitap report out --format csv --table ") + sheet + " | tee t.csv").out;
        EXPECT_THAT(csv, AllOf(HasSubstr(",\"a;=2+2\""), HasSubstr(",\"a\t=3+3")));
        ok("ssconvert -I Gnumeric_stf:stf_csvtab -E latin1 -T Gnumeric_XmlIO:sax:0 t.csv "
           "sheet.xml");
        const std::string cells = read(directory / "sheet.xml");
        EXPECT_THAT(cells, HasSubstr("ValueType=\"60\">=cmd()<"));
        EXPECT_EQ(occurrences(cells, "<gnm:Cell "), occurrences(cells, " ValueType="));
    }

    for (const char* command : {"report out --table probes.events",
                                "report out --table transport.collectives", "export out"}) {
        const std::string shown = ok(std::string("mpitap ") + command).out;
        for (const Name& name : names)
            EXPECT_THAT(shown, HasSubstr(name.printed)) << command;
    }
}

MPITAP_ON_EACH_MPI(Html);
INSTANTIATE_TEST_SUITE_P(, HtmlOnce, testing::Values("mpich"));
INSTANTIATE_TEST_SUITE_P(, OddNames, testing::Values("mpich"));

} // namespace
} // namespace mpitap::test
