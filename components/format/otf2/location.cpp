#include "location.hpp"

#include <mpitap/trace_wording.hpp>

namespace mpitap::otf2 {
namespace {

using trace::Event;
using Type = Event::Type;

/// For a blocking collective operation that OTF2 has a name for.
std::optional<OTF2_CollectiveOp> operation_of(std::string_view function) {
    static const std::map<std::string_view, OTF2_CollectiveOp> operations{
        {"MPI_Barrier", OTF2_COLLECTIVE_OP_BARRIER},
        {"MPI_Bcast", OTF2_COLLECTIVE_OP_BCAST},
        {"MPI_Gather", OTF2_COLLECTIVE_OP_GATHER},
        {"MPI_Gatherv", OTF2_COLLECTIVE_OP_GATHERV},
        {"MPI_Scatter", OTF2_COLLECTIVE_OP_SCATTER},
        {"MPI_Scatterv", OTF2_COLLECTIVE_OP_SCATTERV},
        {"MPI_Allgather", OTF2_COLLECTIVE_OP_ALLGATHER},
        {"MPI_Allgatherv", OTF2_COLLECTIVE_OP_ALLGATHERV},
        {"MPI_Alltoall", OTF2_COLLECTIVE_OP_ALLTOALL},
        {"MPI_Alltoallv", OTF2_COLLECTIVE_OP_ALLTOALLV},
        {"MPI_Alltoallw", OTF2_COLLECTIVE_OP_ALLTOALLW},
        {"MPI_Allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE},
        {"MPI_Reduce", OTF2_COLLECTIVE_OP_REDUCE},
        {"MPI_Reduce_scatter", OTF2_COLLECTIVE_OP_REDUCE_SCATTER},
        {"MPI_Reduce_scatter_block", OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK},
        {"MPI_Scan", OTF2_COLLECTIVE_OP_SCAN},
        {"MPI_Exscan", OTF2_COLLECTIVE_OP_EXSCAN}};
    const auto found =
        operations.find(function.substr(0, function.size() - (function.ends_with("_c") ? 2 : 0)));
    return found != operations.end() ? std::optional(found->second) : std::nullopt;
}

std::uint32_t narrow(std::int32_t number) {
    return static_cast<std::uint32_t>(number);
}

std::uint64_t wide(std::int64_t number) {
    return static_cast<std::uint64_t>(number);
}

} // namespace

void Location::enter(OTF2_RegionRef region, std::int64_t at, std::optional<std::int64_t> ends) {
    check(OTF2_EvtWriter_Enter(writer_, nullptr, time(at), region));
    stack_.push_back({region, ends});
}

void Location::leave(std::int64_t at) {
    for (const Event& result : stack_.back().results)
        end(result, time(at));
    check(OTF2_EvtWriter_Leave(writer_, nullptr, time(at), stack_.back().region));
    stack_.pop_back();
}

/// With any region that began in one of them and is still open.
void Location::leave_calls(std::int64_t ended_by) {
    for (;;) {
        const auto call = std::find_if(stack_.rbegin(), stack_.rend(),
                                       [](const Open& open) { return open.ends; });
        if (call == stack_.rend() || *call->ends > ended_by)
            return;
        leave(*call->ends);
    }
}

void Location::add(const Event& event) {
    if (event.is_detail())
        return begin(event);
    leave_calls(event.began);
    if (event.type <= Type::unfinished) {
        enter(definitions_.region(event.place), event.began, event.ended);
        if (event.count > 1)
            check(OTF2_EvtWriter_ParameterInt(
                writer_, nullptr, time(event.began),
                definitions_.parameter("polls", OTF2_PARAMETER_TYPE_INT64), event.count));
    } else if (event.type == Type::flush) {
        check(OTF2_EvtWriter_BufferFlush(writer_, nullptr, time(event.began),
                                         wide(std::max(now_, event.ended))));
    } else {
        check(OTF2_EvtWriter_MeasurementOnOff(writer_, nullptr, time(event.began),
                                              OTF2_MEASUREMENT_OFF));
        check(OTF2_EvtWriter_MeasurementOnOff(writer_, nullptr, time(event.ended),
                                              OTF2_MEASUREMENT_ON));
    }
}

void Location::begin(const Event& detail) {
    if (stack_.empty())
        return;
    const OTF2_TimeStamp at = time(detail.began);
    if (detail.type == Type::send && detail.peer >= 0) {
        const OTF2_CommRef communicator = definitions_.communicator(detail);
        check(detail.request == 0
                  ? OTF2_EvtWriter_MpiSend(writer_, nullptr, at, narrow(detail.peer), communicator,
                                           narrow(detail.tag), wide(detail.bytes))
                  : OTF2_EvtWriter_MpiIsend(writer_, nullptr, at, narrow(detail.peer), communicator,
                                            narrow(detail.tag), wide(detail.bytes),
                                            wide(detail.request)));
        if (detail.request != 0)
            requests_[detail.request] = detail;
    } else if (detail.type == Type::post) {
        check(OTF2_EvtWriter_MpiIrecvRequest(writer_, nullptr, at, wide(detail.request)));
        requests_[detail.request] = detail;
    } else if (detail.type == Type::collective &&
               operation_of(trace_.places()[detail.place].function)) {
        check(OTF2_EvtWriter_MpiCollectiveBegin(writer_, nullptr, at));
        stack_.back().results.push_back(detail);
    } else if (detail.type == Type::end || (detail.type == Type::receive && detail.peer >= 0)) {
        stack_.back().results.push_back(detail);
    }
}

void Location::end(const Event& detail, OTF2_TimeStamp at) {
    if (detail.type == Type::receive)
        return check(OTF2_EvtWriter_MpiRecv(writer_, nullptr, at, narrow(detail.peer),
                                            definitions_.communicator(detail), narrow(detail.tag),
                                            wide(detail.bytes)));
    if (detail.type == Type::collective)
        return check(OTF2_EvtWriter_MpiCollectiveEnd(
            writer_, nullptr, at, *operation_of(trace_.places()[detail.place].function),
            definitions_.communicator(detail), OTF2_COLLECTIVE_ROOT_NONE, wide(detail.bytes_sent),
            wide(detail.bytes - detail.bytes_sent)));
    auto started = requests_.extract(detail.request);
    if (!started)
        return;
    Event& message = started.mapped();
    if (message.type == Type::send && detail.peer != no_peer)
        return check(OTF2_EvtWriter_MpiIsendComplete(writer_, nullptr, at, wide(detail.request)));
    if (detail.peer != any_peer) { // Otherwise the library did not say, and the post's word stands.
        message.peer = detail.peer;
        message.tag = detail.tag;
    }
    check(message.peer < 0 || message.tag < 0
              ? OTF2_EvtWriter_MpiRequestCancelled(writer_, nullptr, at, wide(detail.request))
              : OTF2_EvtWriter_MpiIrecv(writer_, nullptr, at, narrow(message.peer),
                                        definitions_.communicator(message), narrow(message.tag),
                                        wide(detail.bytes), wide(detail.request)));
}

void Location::add(std::int64_t at, const trace::Note& note) {
    leave_calls(at);
    if (note.shape == NoteShape::begin) {
        enter(definitions_.region(note.name), at, std::nullopt);
    } else if (note.shape == NoteShape::end) {
        const OTF2_RegionRef region = definitions_.region(note.name);
        const auto found = std::find_if(stack_.rbegin(), stack_.rend(),
                                        [&](const Open& open) { return open.region == region; });
        for (auto count = found != stack_.rend() ? found - stack_.rbegin() + 1 : 0; count > 0;
             --count)
            leave(at);
    } else if (note.shape == NoteShape::level && !note.fields.empty() &&
               std::holds_alternative<std::int64_t>(note.fields.front().second)) {
        check(OTF2_EvtWriter_ParameterInt(
            writer_, nullptr, time(at),
            definitions_.parameter(note.name, OTF2_PARAMETER_TYPE_INT64),
            integer(note.fields.front().second)));
    } else {
        check(OTF2_EvtWriter_ParameterString(
            writer_, nullptr, time(at),
            definitions_.parameter(note.name, OTF2_PARAMETER_TYPE_STRING),
            definitions_.string(wording::content(note))));
    }
}

OTF2_EvtWriter* Location::finish() {
    leave_calls(std::numeric_limits<std::int64_t>::max());
    while (!stack_.empty())
        leave(now_);
    return writer_;
}

} // namespace mpitap::otf2
