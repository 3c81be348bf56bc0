// A report or a table as one page that needs no other file.
#include "excerpt.hpp"
#include "histograms.hpp"
#include "views.hpp"

#include <utility>

namespace mpitap::html {
namespace {

constexpr std::array parameters{
    Parameter{.name = "rows",
              .type = Parameter::Type::integer,
              .default_value = "50000",
              .minimum = "1000",
              .maximum = "10000000",
              .level = 3,
              .help = "How many rows the page's tables hold together. The charts always cover "
                      "every row."},
    Parameter{.name = "pairs",
              .type = Parameter::Type::integer,
              .default_value = "65536",
              .minimum = "1",
              .maximum = "10000000",
              .level = 3,
              .help = "How many pairs of ranks a heat map holds apart. Beyond that it holds sums "
                      "over blocks of ranks."},
    Parameter{.name = "calls",
              .type = Parameter::Type::integer,
              .default_value = "100000",
              .minimum = "10",
              .maximum = "10000000",
              .level = 3,
              .help = "How many calls the timeline holds one by one. Of a longer log it holds "
                      "the longest, and the share of all calls in slices of time."},
    Parameter{.name = "from",
              .type = Parameter::Type::duration,
              .default_value = "0s",
              .level = 2,
              .help = "Where the timeline starts. Narrow it to see every call of a long log."},
    Parameter{.name = "to",
              .type = Parameter::Type::duration,
              .default_value = "0s",
              .level = 2,
              .help = "Where the timeline ends; 0s is the end of the run."},
    Parameter{.name = "ranks",
              .type = Parameter::Type::ranks,
              .default_value = "all",
              .level = 2,
              .help = "The ranks on the timeline."}};

class Html final : public Format {
public:
    explicit Html(const Context& context) : parameters_(context.parameters) {}

    void write_table(std::ostream& out, const Sheet& sheet, Part part) override {
        Page page{.origin = "table"};
        gather(page, sheet, part, limit("rows"));
        if (part.last)
            finish(out, page);
    }

    void write_report(std::ostream& out, Run& run, const std::vector<Section>& report) override {
        Page page{nth_word("job,mean,difference", static_cast<std::size_t>(run.origin())), report};
        const auto names = run.table_names();
        for (const auto& name : names)
            run.read_in_parts(name, [&](const Sheet& sheet, Part part) {
                gather(page, sheet, part, limit("rows") / names.size() + 1);
            });
        const auto durations = histograms_.find("timing.histogram");
        add_ranks(page, run);
        if (run.origin() == Run::Origin::difference)
            add_changes(page, run);
        else
            add_sites(page, run, durations != histograms_.end() ? &durations->second : nullptr);
        add_matrices(page, run, limit("pairs"));
        add_queues(page, run);
        add_timeline(page, run, selection(), limit("calls"));
        finish(out, page);
    }

private:
    std::size_t limit(std::string_view name) const {
        return static_cast<std::size_t>(parameters_.integer(name));
    }

    trace::Selection selection() const {
        trace::Selection chosen{.from = parameters_.duration("from").count(),
                                .ranks = parameters_.ranks("ranks")};
        if (const std::int64_t to = parameters_.duration("to").count(); to > 0)
            chosen.to = to;
        return chosen;
    }

    /// Adds the table to the page with its last part.
    void gather(Page& page, const Sheet& sheet, Part part, std::size_t most_rows) {
        if (part.first) {
            excerpt_ = std::make_unique<Excerpt>(sheet, most_rows);
            buckets_ = Buckets::of(sheet);
        }
        excerpt_->add(sheet);
        if (buckets_)
            buckets_->add(sheet);
        if (part.last)
            page.tables.push_back(excerpt_->finish());
        if (part.last && buckets_)
            histograms_.emplace(sheet.name, buckets_->sums());
    }

    void finish(std::ostream& out, Page& page) {
        for (const auto& [name, sums] : std::exchange(histograms_, {}))
            add_histogram(page, sums);
        write(out, page);
    }

    const Parameters& parameters_;
    std::unique_ptr<Excerpt> excerpt_;
    std::optional<Buckets> buckets_;
    std::map<std::string, Sheet> histograms_;
};

} // namespace
} // namespace mpitap::html

MPITAP_COMPONENT(format, html){.version = MPITAP_VERSION,
                               .description = "One page with charts, for a browser",
                               .parameters = mpitap::html::parameters,
                               .create = mpitap::create<mpitap::html::Html>};
