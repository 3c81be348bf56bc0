// The blocks come straight from the eventlog module, and names from the rank's file as a reader
// sees it. That is read again when the log names something newer.
#include "framework/eventlog/sources.hpp"

#include <mpitap/host.hpp>

#include <dlfcn.h>
#include <thread>

namespace mpitap::eventlog {
namespace {

using store::LogDecoder;

class OwnLog final : public mpitap_log {
public:
    OwnLog(Host& host, Log& log)
        : host_(host), log_(log), stream_{host.rank(), static_cast<std::int32_t>(host.thread())},
          decoder_({.start = (reread(), time_ = run_->trace()->time_of(index_)).start_ticks,
                    .find_site = [this](std::uint32_t number) { return find_site(number); },
                    .name_communicator = [this](std::int64_t identity,
                                                Label label) { labels_[identity] = label; }}) {}

    std::vector<Event> read(std::size_t room) override {
        check_thread();
        decoder_.drop(std::exchange(given_, 0));
        while (!decoder_.decode(room) && decoder_.events.size() < room && take_more())
            continue;
        given_ = std::min(room, decoder_.events.size());
        return {decoder_.events.begin(),
                decoder_.events.begin() + static_cast<std::ptrdiff_t>(given_)};
    }

    void resize(std::size_t bytes) override {
        check_thread();
        if (!log_.resize(static_cast<std::int64_t>(bytes)))
            throw std::runtime_error("that size is outside the limits of module_eventlog_size");
    }

    std::int64_t lost() override { return log_.lost(); }
    double seconds(std::int64_t ticks) override {
        return time_.span(ticks - time_.start_ticks) / 1e9;
    }
    const trace::Stream& stream_of(const Event& /*event*/) override {
        stream_.rank = host_.rank();
        return stream_;
    }

    trace::Place place_of(const Event& event) override {
        return trace().places()[run_->trace()->setup_for(index_).find_site(event.place).place];
    }

    trace::Note note_of(const Event& event) override {
        const auto describe = [&] {
            return run_->trace()->describe(index_, event, decoder_.row_of(event));
        };
        if (describe().name.empty())
            reread();
        return describe();
    }

    std::string_view communicator_of(const Event& event) override {
        const auto name = [&] {
            return run_->trace()->name_of(index_, labels_[event.communicator]);
        };
        if (event.communicator != 0 && name().empty())
            reread();
        return name();
    }

private:
    trace::Trace& trace() { return *run_->trace(); }

    void check_thread() const {
        if (std::this_thread::get_id() != owner_)
            throw std::runtime_error("this is another thread's log");
    }

    void reread() {
        const std::filesystem::path file = host_.rank_file();
        if (file.empty())
            throw std::runtime_error("this process has no run directory");
        run_ = std::make_unique<store::StoredRun>(store::Directory(file.parent_path()), file);
        const auto streams =
            run_->trace() != nullptr ? trace().streams() : std::span<const trace::Stream>();
        const auto own = std::ranges::find_if(
            streams, [&](const auto& each) { return each.thread == stream_.thread; });
        if (own == streams.end())
            throw std::runtime_error(file.string() + " lacks this thread's log");
        index_ = static_cast<std::int32_t>(own - streams.begin());
    }

    /// Events keep the log's own site numbers, which stay the same from one reading to the next.
    LogDecoder::Site find_site(std::uint32_t number) {
        const auto find = [&] { return run_->trace()->setup_for(index_).find_site(number); };
        if (!find().known)
            reread();
        return {number, find().polls, true};
    }

    /// The last block again if it has grown, or else the next.
    bool take_more() {
        const std::int64_t last = decoder_.sequence();
        const bool grown = last >= 0 && log_.drain(last, block_) &&
                           (block_.sequence != last || block_.used() != used_);
        if (!grown && !log_.drain(last + 1, block_))
            return false;
        used_ = block_.used();
        decoder_.take(block_);
        return true;
    }

    Host& host_;
    Log& log_;
    std::thread::id owner_ = std::this_thread::get_id();
    trace::Stream stream_;
    std::unique_ptr<store::StoredRun> run_;
    std::int32_t index_ = 0; ///< Of the thread among the run's streams.
    store::TimeMap time_;
    std::unordered_map<std::int64_t, Label> labels_;
    LogDecoder decoder_;
    log::Block block_;
    std::size_t used_ = 0;
    std::size_t given_ = 0;
};

} // namespace

std::unique_ptr<mpitap_log> open_own() {
    const auto own_host = reinterpret_cast<Host* (*)()>(dlsym(RTLD_DEFAULT, "mpitap_own_host"));
    if (own_host == nullptr) {
        dlerror();
        throw std::runtime_error("this process does not run under mpitap");
    }
    Host* host = own_host();
    Log* log = host != nullptr ? host->log() : nullptr;
    if (log == nullptr)
        throw std::runtime_error("the eventlog module is not on for this rank");
    host->begin_recording();
    return std::make_unique<OwnLog>(*host, *log);
}

} // namespace mpitap::eventlog
