// The few messages of Perfetto's trace format that a timeline needs. The field numbers are those
// of its perfetto_trace.proto.
#pragma once

#include <protozero/pbf_writer.hpp>

#include <map>
#include <optional>
#include <ostream>
#include <string_view>

namespace mpitap::perfetto {

using protozero::pbf_writer;

enum class Phase : std::int32_t { begin = 1, end = 2, instant = 3, counter = 4 };

/// A TrackEvent that is being written.
class Fields {
public:
    explicit Fields(pbf_writer& event) : event_(event) {}

    void annotate(std::string_view name, std::string_view text) {
        annotation(name).add_string(6, text.data(), text.size());
    }
    void annotate(std::string_view name, std::int64_t number) {
        annotation(name).add_int64(4, number);
    }
    void set_counter(double value) { event_.add_double(44, value); }
    void start_flow(std::uint64_t id) { event_.add_fixed64(47, id); }
    void end_flow(std::uint64_t id) { event_.add_fixed64(48, id); }

private:
    pbf_writer annotation(std::string_view name) {
        pbf_writer message(event_, 4);
        message.add_string(10, name.data(), name.size());
        return message;
    }

    pbf_writer& event_;
};

class Packets {
public:
    using Track = std::uint64_t;

    explicit Packets(std::ostream& out) : out_(out) {
        write([](pbf_writer& packet) { packet.add_uint32(sequence_flags, state_cleared); });
    }

    Track add_process(std::int32_t pid, const std::string& name) {
        return add_track([&](pbf_writer& track) {
            pbf_writer process(track, 3);
            process.add_int32(1, pid);
            process.add_string(6, name);
        });
    }

    Track add_child(Track parent, const std::string& name, bool counter = false) {
        return add_track([&](pbf_writer& track) {
            track.add_uint64(5, parent);
            track.add_string(2, name);
            if (counter)
                track.add_message(8, std::string());
        });
    }

    /// `more` is given the event's Fields. An event needs no name if it is an end or a counter.
    void add_event(Track track, Phase phase, std::int64_t time, std::string_view name, auto more) {
        write([&](pbf_writer& packet) {
            packet.add_uint64(8, static_cast<std::uint64_t>(std::max<std::int64_t>(time, 0)));
            const std::uint64_t name_id = name.empty() ? 0 : intern(packet, name);
            pbf_writer event(packet, 11);
            event.add_enum(9, static_cast<std::int32_t>(phase));
            event.add_uint64(11, track);
            if (name_id != 0)
                event.add_uint64(10, name_id);
            more(Fields(event));
        });
    }
    void add_event(Track track, Phase phase, std::int64_t time, std::string_view name = {}) {
        add_event(track, phase, time, name, [](Fields /*none*/) {});
    }

    void flush() {
        out_ << buffer_;
        buffer_.clear();
    }

private:
    static constexpr protozero::pbf_tag_type sequence_flags = 13;
    static constexpr std::uint32_t state_cleared = 1, needs_state = 2;

    void write(auto fill) {
        constexpr std::size_t bytes_at_a_time = 1 << 16;
        if (buffer_.size() > bytes_at_a_time)
            flush();
        pbf_writer trace(buffer_);
        pbf_writer packet(trace, 1);
        packet.add_uint32(10, 1); // All packets are of one sequence.
        fill(packet);
    }

    Track add_track(auto describe) {
        write([&](pbf_writer& packet) {
            pbf_writer track(packet, 60);
            track.add_uint64(1, ++tracks_);
            describe(track);
        });
        return tracks_;
    }

    std::uint64_t intern(pbf_writer& packet, std::string_view name) {
        packet.add_uint32(sequence_flags, needs_state);
        if (const auto known = names_.find(name); known != names_.end())
            return known->second;
        const std::uint64_t id = names_.emplace(name, names_.size() + 1).first->second;
        pbf_writer data(packet, 12);
        pbf_writer entry(data, 2);
        entry.add_uint64(1, id);
        entry.add_string(2, name.data(), name.size());
        return id;
    }

    std::ostream& out_;
    std::string buffer_;
    Track tracks_ = 0;
    std::map<std::string, std::uint64_t, std::less<>> names_;
};

} // namespace mpitap::perfetto
