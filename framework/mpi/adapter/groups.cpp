#include "framework/mpi/adapter/groups.hpp"

#include "framework/mpi/adapter/lifecycle.hpp"
#include "framework/store/files.hpp"

#include <numeric>

namespace mpitap::mpi {
namespace {

std::string run_text(std::int32_t first, std::size_t count, std::int32_t stride) {
    return std::to_string(first) + ":" + std::to_string(count) + ":" + std::to_string(stride);
}

const Group& shared(Group&& group) {
    static std::mutex mutex;
    static auto& groups = *new std::map<std::string, Group>;
    const std::scoped_lock lock(mutex);
    if (const auto known = groups.find(group.members); known != groups.end())
        return known->second;
    group.text = process->text(group.members);
    group.digest = store::hash(group.members);
    std::string key = group.members;
    return groups.try_emplace(std::move(key), std::move(group)).first->second;
}

} // namespace

const Group& Group::regular(std::int32_t first, std::int32_t size, std::int32_t stride) {
    stride = size > 1 ? stride : 0;
    return shared(
        {size, first, stride, {}, run_text(first, static_cast<std::size_t>(size), stride)});
}

const Group& Group::of(std::span<const std::int32_t> world_ranks) {
    Group group{.size = static_cast<std::int32_t>(world_ranks.size())};
    for (auto rest = world_ranks; !rest.empty();) {
        const std::int32_t stride = rest.size() > 1 ? rest[1] - rest[0] : 0;
        std::size_t count = 1;
        while (count < rest.size() && rest[count] - rest[count - 1] == stride)
            ++count;
        if (count == world_ranks.size())
            return regular(rest[0], group.size, stride);
        group.members += (group.members.empty() ? "" : " ") + run_text(rest[0], count, stride);
        rest = rest.subspan(count);
    }
    group.irregular.assign_range(world_ranks);
    return shared(std::move(group));
}

const Group& Group::of(MPI_Group group) {
    int size = 0;
    MPITAP_PMPI(Group_size)(group, &size);
    std::vector<int> own(static_cast<std::size_t>(size)), in_world(own.size(), MPI_UNDEFINED);
    std::ranges::iota(own, 0);
    if (auto world = lifecycle::world_group()) {
        MPITAP_PMPI(Group_translate_ranks)(group, size, own.data(), *world, in_world.data());
        MPITAP_PMPI(Group_free)(&*world);
    }
    MPITAP_PMPI(Group_free)(&group);
    std::ranges::replace(in_world, int{MPI_UNDEFINED}, outside_peer);
    return of(in_world);
}

} // namespace mpitap::mpi
