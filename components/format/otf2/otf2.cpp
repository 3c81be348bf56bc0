// An OTF2 archive, DIRECTORY/traces.otf2, for Vampir and its kin.
#include "location.hpp"

namespace mpitap::otf2 {
namespace {

template <class T>
T* checked(T* handle) {
    check(handle != nullptr ? OTF2_SUCCESS : OTF2_ERROR_FILE_INTERACTION);
    return handle;
}

class Archive {
public:
    explicit Archive(const std::filesystem::path& directory)
        : archive_(
              checked(OTF2_Archive_Open(directory.c_str(), "traces", OTF2_FILEMODE_WRITE,
                                        OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT,
                                        OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE)),
              OTF2_Archive_Close) {
        static const OTF2_FlushCallbacks always_flush{
            [](void*, OTF2_FileType, OTF2_LocationRef, void*, bool) -> OTF2_FlushType {
                return OTF2_FLUSH;
            },
            nullptr};
        check(OTF2_Archive_SetFlushCallbacks(archive_.get(), &always_flush, nullptr));
        check(OTF2_Archive_SetSerialCollectiveCallbacks(archive_.get()));
        check(OTF2_Archive_SetCreator(archive_.get(), "mpitap " MPITAP_VERSION));
    }

    void write(trace::Trace& trace, const trace::Selection& selection) {
        constexpr std::uint64_t ticks_per_second = 1'000'000'000;
        OTF2_GlobalDefWriter* global = checked(OTF2_Archive_GetGlobalDefWriter(archive_.get()));
        check(OTF2_GlobalDefWriter_WriteClockProperties(
            global, ticks_per_second, 0, static_cast<std::uint64_t>(trace.duration()),
            OTF2_UNDEFINED_TIMESTAMP));
        Definitions definitions(global, trace);
        check(OTF2_Archive_OpenEvtFiles(archive_.get()));
        // A rank at a time, since the library keeps a large buffer for each open location.
        const auto streams = trace.streams();
        std::vector<std::uint64_t> events(streams.size());
        for (std::size_t i = 0; i < streams.size(); ++i)
            if (const std::int32_t rank = streams[i].rank;
                selection.ranks.has(rank) && (i == 0 || streams[i - 1].rank != rank))
                write_rank(trace, definitions, {selection.from, selection.to, {{{rank, rank}}}},
                           events);

        const std::size_t locations = definitions.finish(events);
        check(OTF2_Archive_OpenDefFiles(archive_.get()));
        for (std::size_t i = 0; i < locations; ++i) { // Readers expect both files, even if empty.
            if (i >= events.size() || events[i] == 0)
                check(OTF2_Archive_CloseEvtWriter(
                    archive_.get(), checked(OTF2_Archive_GetEvtWriter(archive_.get(), i))));
            check(OTF2_Archive_CloseDefWriter(
                archive_.get(), checked(OTF2_Archive_GetDefWriter(archive_.get(), i))));
        }
        check(OTF2_Archive_CloseEvtFiles(archive_.get()));
        check(OTF2_Archive_CloseDefFiles(archive_.get()));
        check(OTF2_Archive_Close(archive_.release()));
    }

private:
    void write_rank(trace::Trace& trace, Definitions& definitions,
                    const trace::Selection& selection, std::vector<std::uint64_t>& events) {
        Requests requests;
        std::map<std::int32_t, Location> threads;
        const auto cursor = trace.events(selection);
        while (const trace::Event* event = cursor->next()) {
            auto thread = threads.find(event->stream);
            if (thread == threads.end())
                thread = threads
                             .try_emplace(
                                 event->stream,
                                 checked(OTF2_Archive_GetEvtWriter(
                                     archive_.get(), static_cast<OTF2_LocationRef>(event->stream))),
                                 trace, definitions, requests)
                             .first;
            if (event->type == trace::Event::Type::note)
                thread->second.add(event->began, cursor->describe());
            else
                thread->second.add(*event);
        }
        for (auto& [stream, location] : threads) {
            OTF2_EvtWriter* writer = location.finish();
            check(OTF2_EvtWriter_GetNumberOfEvents(writer,
                                                   &events[static_cast<std::size_t>(stream)]));
            check(OTF2_Archive_CloseEvtWriter(archive_.get(), writer));
        }
    }

    std::unique_ptr<OTF2_Archive, OTF2_ErrorCode (*)(OTF2_Archive*)> archive_;
};

class Otf2 final : public Format {
public:
    void write_trace(Destination& destination, Run& run,
                     const trace::Selection& selection) override {
        // The library's own reports name its source lines; ours name the cause.
        OTF2_Error_RegisterCallback([](void*, const char*, std::uint64_t, const char*,
                                       OTF2_ErrorCode code, const char*, va_list) { return code; },
                                    nullptr);
        Archive(destination.directory()).write(*run.trace(), selection);
    }
};

} // namespace
} // namespace mpitap::otf2

MPITAP_COMPONENT(format, otf2){.version = MPITAP_VERSION,
                               .description = "The event log, as an OTF2 archive",
                               .create = mpitap::create<mpitap::otf2::Otf2>};
