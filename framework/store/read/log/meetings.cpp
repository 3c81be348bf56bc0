#include "framework/store/read/log/meetings.hpp"

namespace mpitap::store {
namespace {

/// Some never get all their members, where a rank has no log or has lost events.
constexpr std::size_t most_open = 1 << 16;

} // namespace

void Meetings::see(const trace::Event& event, const trace::Step& call) {
    if (event.type == trace::Event::Type::collective)
        return enter(event, call);
    if (event.type != trace::Event::Type::end || by_request_.empty())
        return;
    if (const auto found = by_request_.find(request_of(event)); found != by_request_.end()) {
        const auto [open, member] = found->second;
        by_request_.erase(found);
        leave(open, member, call);
    }
}

void Meetings::enter(const trace::Event& event, const trace::Step& call) {
    if (open_.size() == most_open)
        close(open_.begin());
    const Key key{event.communicator, event.count};
    const auto [found, is_new] = by_key_.try_emplace(key);
    if (is_new) {
        if (spare_.empty())
            spare_.emplace_back();
        const auto fresh = found.value() = spare_.begin();
        open_.splice(open_.end(), spare_, fresh);
        fresh->key = key;
        fresh->awaited = event.members;
        fresh->meeting.two_groups = event.two_groups;
    }
    const auto open = found->second;
    const std::size_t member = open->meeting.members.size();
    open->meeting.members.push_back({call, {}, event.bytes});
    if (event.request == 0)
        return leave(open, member, call);
    if (by_request_.try_emplace(request_of(event), open, member).second)
        open->requests.push_back(request_of(event));
}

void Meetings::leave(Opens::iterator open, std::size_t member, const trace::Step& call) {
    auto& members = open->meeting.members;
    members[member].left = call;
    if (--open->awaited > 0)
        return;
    if (std::ranges::all_of(members, [](const auto& each) { return bool(each.left); }))
        listener_.on_meeting(open->meeting);
    close(open);
}

void Meetings::close(Opens::iterator open) {
    by_key_.erase(open->key);
    for (const Key& request : open->requests)
        by_request_.erase(request);
    open->requests.clear();
    open->meeting.members.clear();
    spare_.splice(spare_.begin(), open_, open);
}

} // namespace mpitap::store
