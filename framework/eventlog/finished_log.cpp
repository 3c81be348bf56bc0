#include "framework/eventlog/sources.hpp"

namespace mpitap::eventlog {
namespace {

class FinishedLog final : public mpitap_log {
public:
    explicit FinishedLog(const std::string& directory) : run_(store::Directory(directory)) {
        if (run_.trace() == nullptr)
            throw std::runtime_error(directory + " has no event log");
        cursor_ = run_.trace()->events({});
    }

    std::vector<Event> read(std::size_t room) override {
        std::vector<Event> events;
        notes_.clear();
        for (const Event* event = nullptr;
             events.size() < room && (event = cursor_->next()) != nullptr;)
            if (Event& copy = events.emplace_back(*event); copy.type == Event::Type::note) {
                copy.request = std::ssize(notes_);
                notes_.push_back(cursor_->describe());
            }
        return events;
    }

    void resize(std::size_t /*bytes*/) override {
        throw std::runtime_error("only a thread's own log can be resized");
    }

    std::int64_t lost() override {
        std::int64_t total = 0;
        for (const trace::Stream& stream : trace().streams())
            total += stream.lost;
        return total;
    }

    double seconds(std::int64_t time) override { return static_cast<double>(time) / 1e9; }
    const trace::Stream& stream_of(const Event& event) override {
        return trace().streams()[static_cast<std::size_t>(event.stream)];
    }
    trace::Place place_of(const Event& event) override { return trace().places()[event.place]; }
    trace::Note note_of(const Event& event) override {
        return notes_.at(static_cast<std::size_t>(event.request));
    }
    std::string_view communicator_of(const Event& event) override {
        return trace().communicator_name(event.communicator);
    }

private:
    trace::Trace& trace() { return *run_.trace(); }

    store::StoredRun run_;
    std::unique_ptr<trace::Cursor> cursor_;
    std::vector<trace::Note> notes_;
};

} // namespace

std::unique_ptr<mpitap_log> open_run(const char* directory) {
    return std::make_unique<FinishedLog>(directory != nullptr ? directory : "");
}

} // namespace mpitap::eventlog
