// Every rank's communicators, and who has reached which collective operation on them.
#pragma once

#include "snapshot.hpp"

namespace mpitap::hang {

class Communicators {
public:
    explicit Communicators(Run& run);

    /// Notes that `rank` is inside its next collective operation on `handle`. All of these come
    /// before any question.
    void enter(std::int64_t rank, const Value& handle, std::string_view function);

    /// Nothing for MPI_PROC_NULL. `peer` is a rank of the communicator.
    std::optional<Operation> point_to_point(Operation::Kind kind, std::int64_t rank,
                                            const Value& handle, const Value& peer,
                                            const Value& tag);

    /// `number` is unknown for the operation that `rank` is inside.
    Operation collective(std::int64_t rank, const Value& handle, std::string_view function,
                         const Value& number);

private:
    struct Progress {
        std::int64_t entered = 0;
        std::string_view latest;     ///< The function.
        std::string_view previous{}; ///< The one before, while it is inside the latest.
    };
    struct Absent {
        std::shared_ptr<const Ranks> ranks;
        std::string mismatch;
    };

    const Record* find(std::int64_t rank, const Value& handle) const;
    const std::vector<std::int64_t>& members(std::string_view runs);
    Absent find_absent(const Record& comm, std::string_view function, std::int64_t number);

    std::map<std::pair<std::int64_t, Value>, Record> by_handle_;
    std::map<std::pair<Value, std::int64_t>, Progress> progress_; ///< By identity and rank.
    std::map<std::string_view, std::vector<std::int64_t>> members_;
    std::map<std::string_view, std::shared_ptr<const Ranks>> everyone_;
    std::map<std::tuple<Value, std::string_view, std::int64_t>, Absent> absent_;
};

} // namespace mpitap::hang
