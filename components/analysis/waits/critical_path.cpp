#include "critical_path.hpp"

namespace mpitap::waits {
namespace {

constexpr std::size_t resumptions_kept = 256;

} // namespace

/// In a loop, as a path can be longer than the stack is deep.
CriticalPath::Node::~Node() {
    while (parent && parent.use_count() == 1)
        parent = std::move(parent->parent);
}

void CriticalPath::Node::add_to(Profile& profile) const {
    if (length > 0)
        profile[stretch] += length;
    if (absorbed)
        for (const auto& [each, sum] : *absorbed)
            profile[each] += sum;
}

/// Those that no other path goes through.
void CriticalPath::Node::absorb_ancestors() {
    while (parent && parent.use_count() == 1) {
        if (!absorbed || (parent->absorbed && parent->absorbed->size() > absorbed->size()))
            absorbed.swap(parent->absorbed);
        if (!absorbed)
            absorbed = std::make_unique<Profile>();
        parent->add_to(*absorbed);
        parent = std::move(parent->parent);
    }
}

std::shared_ptr<CriticalPath::Node> CriticalPath::path_to(const trace::Step& call) const {
    const auto& own = resumptions_[static_cast<std::size_t>(call.stream)];
    auto last = std::prev(own.end());
    while (last != own.begin() && (*last)->at > call.began)
        --last;
    auto node = std::make_shared<Node>();
    node->at = call.began;
    node->parent = *last;
    node->stretch = {call.stream, (*last)->place, call.place};
    node->length = call.began - (*last)->at;
    return node;
}

void CriticalPath::remember(std::int32_t stream, std::shared_ptr<Node> node) {
    auto& own = resumptions_[static_cast<std::size_t>(stream)];
    auto place = own.end();
    while (place != own.begin() && place[-1]->at > node->at)
        --place;
    own.insert(place, std::move(node));
    if (own.size() > resumptions_kept) {
        own.front()->absorb_ancestors();
        own.pop_front();
    }
}

void CriticalPath::start(const trace::Step& call, std::int64_t at) {
    auto node = std::make_shared<Node>();
    node->at = at;
    node->place = call.place;
    remember(call.stream, std::move(node));
}

void CriticalPath::add(const Wait& wait) {
    auto node = path_to(wait.cause);
    node->place = wait.call.place;
    remember(wait.call.stream, std::move(node));
}

CriticalPath::Profile CriticalPath::profile(const trace::Step& last) const {
    Profile all;
    const auto end = path_to(last);
    for (const Node* node = end.get(); node != nullptr; node = node->parent.get())
        node->add_to(all);
    return all;
}

} // namespace mpitap::waits
