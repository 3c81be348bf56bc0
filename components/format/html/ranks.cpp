#include "views.hpp"

#include <mpitap/coverage.hpp>

namespace mpitap::html {
namespace {

struct Spent {
    Value calls{};
    std::map<std::string_view, Value> seconds{}; ///< By kind.
};

std::map<std::int64_t, Spent> spent_by_rank(Run& run) {
    std::map<std::int64_t, Spent> spent;
    const Sheet* calls = run.table("timing.calls");
    if (calls == nullptr)
        return spent;
    const std::size_t rank = calls->at("rank"), kind = calls->at("kind"),
                      count = calls->at("calls"), seconds = calls->at("seconds");
    for (const auto& row : calls->rows) {
        Spent& own = spent[integer(row[rank])];
        if (text(row[kind]) == "setup")
            continue;
        add_to(own.calls, row[count]);
        add_to(own.seconds[text(row[kind])], row[seconds]);
    }
    return spent;
}

} // namespace

void add_ranks(Page& page, Run& run) {
    // A filter on functions or sites must not make the other calls look like time outside MPI.
    const auto spent = spent_by_rank(run.whole());
    std::set<std::string_view> kinds;
    for (const auto& [rank, own] : spent)
        for (const auto& [kind, seconds] : own.seconds)
            kinds.insert(kind);

    Exhibit view{
        {.name = "ranks",
         .fields = named({"rank", "host", "state", "seconds", "recorded", "mpi", "calls"})}};
    for (const std::string_view kind : kinds)
        view.sheet.fields.push_back({std::string(kind)});

    const bool difference = run.origin() == Run::Origin::difference;
    const auto times =
        difference ? std::map<std::int64_t, coverage::Time>() : coverage::times(run.whole());
    const Value zero = std::int64_t{0};
    for (const Record& rank : run.records("run.ranks")) {
        auto& row = view.sheet.rows.emplace_back(
            Sheet::Row{rank.rank(), rank["host"], rank["state"], rank["seconds"]});
        const auto time = times.find(rank.rank());
        const bool timed = time != times.end();
        row.push_back(timed && known(rank["seconds"]) ? Value(time->second.recorded) : Value());
        row.push_back(timed ? Value(time->second.in_mpi) : Value());
        if (const auto own = spent.find(rank.rank()); own != spent.end()) {
            row.push_back(own->second.seconds.empty() ? zero : own->second.calls);
            for (const std::string_view kind : kinds) {
                const auto found = own->second.seconds.find(kind);
                row.push_back(found != own->second.seconds.end() ? found->second : zero);
            }
        }
        row.resize(view.sheet.fields.size());
    }
    view.facts["partly_timed"] =
        !difference && coverage::fully_timed(run.whole()).size() < spent.size();
    page.views.push_back(std::move(view));
}

} // namespace mpitap::html
