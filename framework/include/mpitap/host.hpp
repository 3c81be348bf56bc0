/// @file
/// The observed process, as a module sees it.
#pragma once

#include <mpitap/clock.hpp>
#include <mpitap/log.hpp>
#include <mpitap/variables.hpp>

#include <functional>
#include <mutex>

namespace mpitap {

/// A file of the rank's own beside its tables, which only grows. Failures throw std::system_error.
class SideFile {
public:
    virtual ~SideFile() = default;

    /// On failure, the file keeps the size that it had.
    virtual void append(std::span<const std::string_view> pieces) = 0;
    /// Fills `into` with what was appended, from `offset` on.
    virtual void read(std::int64_t offset, std::span<char> into) const = 0;
    /// In bytes, on its file system.
    virtual std::int64_t free_space() const = 0;
};

/// Any thread may call it.
class Host {
public:
    virtual ~Host() = default;

    /// Adds a row to one of the module's tables. It is part of the run from now on, whatever
    /// becomes of the process, and it never moves.
    template <class Row>
    Row& add_row(const Table& table, Row initial) {
        static_assert(std::is_trivially_copyable_v<Row> && alignof(Row) <= 8);
        clear_padding(initial);
        return *static_cast<Row*>(append(table, &initial, sizeof initial));
    }

    /// Stores `text` in the run, for a cell to refer to.
    virtual Text text(std::string_view text) = 0;

    /// Says once for the job, on stderr and in its reports, that something is missing.
    virtual void warn(const std::string& sentence) = 0;

    /// Makes the run directory now, rather than when and if MPI starts.
    virtual void begin_recording() = 0;
    /// The same, unless MPI is loaded: then it waits for that to start, or for the process to end.
    /// Either way the rank is watched until it exits.
    virtual void record_even_without_mpi() = 0;
    /// Empty until then, or if it could not be made.
    virtual std::string rank_file() const = 0;
    /// Makes one, named after rank_file() and `name`.
    virtual std::unique_ptr<SideFile> side_file(std::string_view name) = 0;

    /// Until MPI has started, the launcher's word for it.
    virtual std::int32_t rank() = 0;
    /// Once MPI is starting: true for one rank on each host, so that only it does `task`.
    virtual bool first_on_host(std::string_view task) = 0;
    /// Once MPI has started: whether every rank asked this within `patience`. All that ask get
    /// the same answer, and no message is sent.
    virtual bool on_every_rank(std::string_view task, std::chrono::nanoseconds patience) = 0;

    /// The calling thread's number, as in Site::thread.
    virtual std::size_t thread() = 0;
    /// The calling thread's running total for the MPI calls that have returned.
    virtual const Duration& time_in_mpi() = 0;

    /// For an observer to keep: it is cheaper than now().
    virtual Ticker ticker() const = 0;
    /// In ticks.
    std::int64_t now() const { return ticker()(); }
    /// For a figure that the process itself reads. Tables keep ticks.
    virtual double seconds(Duration duration) = 0;
    /// Equal on the ranks that read one and the same clock.
    virtual std::string clock_domain() const = 0;

    /// The calling thread's event log; null if it has none.
    virtual Log* log() = 0;
    /// For the one module that keeps the logs.
    virtual void provide_logs(std::function<Log*()> of_calling_thread) = 0;
    /// The columns of `fields` describe the row that is given to Log::note().
    virtual NoteType declare_note(const Table& fields, NoteShape shape) = 0;

    /// Offers a figure as an MPI_T performance variable. It costs nothing until it is read. Of two
    /// with one name and class, the first stands.
    virtual void publish(PublishedVariable variable) = 0;
    /// In the order of publication; null beyond the last. It never moves.
    virtual const PublishedVariable* published(std::size_t index) = 0;
    /// From a module's constructor: the program's MPI_T calls are to show the published variables.
    virtual void serve_variables() = 0;

    /// Sends the loaded libraries' calls of `function` to `replacement`, whose own library is left
    /// as it is.
    virtual void rebind(const char* function, void* replacement) = 0;

private:
    virtual void* append(const Table& table, const void* row, std::size_t size) = 0;
};

/// One kind of note, for a module that adds them now and then, if there is a log.
class Notes {
public:
    /// The columns of `fields` describe the rows. It and `host` must outlive this.
    Notes(Host& host, const Table& fields, NoteShape shape = NoteShape::instant)
        : host_(host), fields_(fields), shape_(shape) {}

    /// Puts `row` on the calling thread's timeline, at this moment.
    void add(const auto& row) {
        if (Log* log = host_.log()) {
            std::call_once(declared_, [&] { type_ = host_.declare_note(fields_, shape_); });
            log->note(type_, host_.now(), row);
        }
    }

private:
    Host& host_;
    const Table& fields_;
    NoteShape shape_;
    std::once_flag declared_;
    NoteType type_{};
};

} // namespace mpitap
