/// @file
/// A trace's events as people read them. The program's own text is in them as it is.
#pragma once

#include <mpitap/trace.hpp>
#include <mpitap/wording.hpp>

namespace mpitap::wording {

/// "call", "send" and so on.
inline std::string_view type_of(const trace::Event& event) {
    return word_of(event.type);
}

/// "send peer=1 tag=0 bytes=8 on MPI_COMM_WORLD", for one of a call's details.
inline std::string detail(const trace::Event& event, std::string_view communicator) {
    using Type = trace::Event::Type;
    constexpr std::string_view steps = "fence,post,wait,start,complete,lock,unlock,lock_all,"
                                       "unlock_all,flush,flush_local";
    std::string text(event.type == Type::synchronize
                         ? nth_word(steps, static_cast<std::uint8_t>(event.tag))
                         : type_of(event));
    const auto add = [&](std::string_view name, std::int64_t value) {
        text.append(" ").append(name).append("=").append(value == -1 ? "any"
                                                                     : std::to_string(value));
    };
    const bool has_message =
        event.peer != unknown32 && event.type != Type::synchronize &&
        (event.type != Type::end || event.peer >= 0 || event.peer == outside_peer);
    if (event.request != 0)
        add("request", event.request);
    if (event.type == Type::end && event.peer == no_peer)
        text += " cancelled";
    if (has_message || (event.type == Type::synchronize && event.peer != any_peer))
        add("peer", event.peer);
    if (has_message && event.type != Type::access)
        add("tag", event.tag);
    if ((has_message && event.type != Type::post) || event.type == Type::collective)
        add("bytes", event.bytes);
    if (event.communicator != 0)
        text.append(" on ").append(communicator);
    return text;
}

/// A note's message, or its fields as "name=value".
inline std::string content(const trace::Note& note) {
    if (note.shape == NoteShape::begin || note.shape == NoteShape::end)
        return note.shape == NoteShape::begin ? "begin" : "end";
    std::string all = note.message.value_or("");
    for (const auto& [field, value] : note.fields)
        all += (all.empty() ? "" : " ") + field.name + "=" +
               (std::holds_alternative<double>(value)         ? seconds(number(value))
                : std::holds_alternative<std::int64_t>(value) ? std::to_string(integer(value))
                                                              : std::string(text(value)));
    return all;
}

} // namespace mpitap::wording
