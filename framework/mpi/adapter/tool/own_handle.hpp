// A program's handle for one of mpitap's own variables. Each member gives an MPI_T return code.
#pragma once

#include "framework/mpi/adapter/tool/types.hpp"

namespace mpitap::mpi::tool {

/// A variable that accumulates is counted for each handle: from 0, and while that is started. Any
/// other is continuous and read-only.
class OwnHandle {
public:
    OwnHandle(MPI_T_pvar_session session, const PublishedVariable& variable)
        : session_(session), variable_(variable) {}

    MPI_T_pvar_session session() const { return session_; }
    bool is_continuous() const { return !accumulates(variable_.about.variable_class); }

    int start() { return set_started(true); }
    int stop() { return set_started(false); }

    int read(void* buffer) {
        if (buffer == nullptr)
            return MPI_T_ERR_INVALID;
        const std::optional<double> value = is_continuous() ? variable_.read() : counted();
        if (!value) {
            process->warn("the program read the MPI_T variable " + variable_.about.name +
                          ", which cannot be measured on this MPI library as it is run");
            return MPI_T_ERR_INVALID;
        }
        with_number(variable_.about.type, [&]<class Number>(Number number) {
            // Through a signed type, so that a negative total wraps as C's unsigned types do.
            number = std::is_integral_v<Number>
                         ? static_cast<Number>(static_cast<std::int64_t>(*value))
                         : static_cast<Number>(*value);
            std::memcpy(buffer, &number, sizeof number);
        });
        return MPI_SUCCESS;
    }

    int write(const void* buffer) {
        if (buffer == nullptr)
            return MPI_T_ERR_INVALID;
        return set(with_number(variable_.about.type, [&]<class Number>(Number) {
            return static_cast<double>(element_of<Number>(buffer, 0));
        }));
    }

    int reset() { return set(0); }

    /// Whatever happens after the reading is left for the next.
    int read_and_reset(void* buffer) {
        if (is_continuous())
            return MPI_T_ERR_PVAR_NO_WRITE;
        const int result = read(buffer);
        if (result == MPI_SUCCESS)
            count_ = 0;
        return result;
    }

private:
    /// Adds what has happened since it was last called. Once unknown, it stays so until reset.
    std::optional<double> counted() {
        if (started_) {
            const auto before = std::exchange(seen_, variable_.read());
            count_ = count_ && before && seen_ ? std::optional(*count_ + (*seen_ - *before))
                                               : std::nullopt;
        }
        return count_;
    }

    int set_started(bool started) {
        if (is_continuous())
            return MPI_T_ERR_PVAR_NO_STARTSTOP;
        if (started_)
            counted();
        else
            seen_ = variable_.read();
        started_ = started;
        return MPI_SUCCESS;
    }

    int set(double value) {
        if (is_continuous())
            return MPI_T_ERR_PVAR_NO_WRITE;
        counted();
        count_ = value;
        return MPI_SUCCESS;
    }

    MPI_T_pvar_session session_;
    const PublishedVariable& variable_;
    bool started_ = false;
    std::optional<double> count_ = 0, seen_;
};

} // namespace mpitap::mpi::tool
