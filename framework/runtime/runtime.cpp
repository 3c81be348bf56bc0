#include "framework/runtime/runtime.hpp"

#include "framework/runtime/own_libraries.hpp"
#include "framework/runtime/parameter_row.hpp"
#include "framework/runtime/side_file.hpp"
#include "framework/store/files.hpp"
#include "framework/store/fingerprint.hpp"
#include "framework/store/process.hpp"
#include "framework/store/schema.hpp"
#include "params/parse.hpp"

#include <unistd.h>

namespace mpitap::runtime {
namespace {

Recording* active_recording = nullptr;
Runtime* running_runtime = nullptr;

// A library's destructor runs after the program's exit handlers, which may still use MPI.
[[gnu::destructor]] void at_exit() {
    if (active_recording != nullptr)
        active_recording->exiting();
}

std::vector<params::Assignment> gather_settings() {
    return params::gather(params::CommandLine::from_environment(),
                          mca::Installation::of_runtime().site_directory());
}

/// Found without checking the other settings, since they may be what is wrong.
std::string requested_output() {
    try {
        for (const auto& assignment : gather_settings())
            if (assignment.name == "output")
                return std::get<std::string>(
                    params::parse({.type = Parameter::Type::path}, assignment.text));
    } catch (const std::exception&) {
        if (const char* output = std::getenv("MPITAP_MCA_output"))
            return output;
    }
    return {};
}

std::string file_of(const LoadedObject& object, const void* address) {
    if (std::error_code ignored; object.path()[0] == '\0')
        return std::filesystem::read_symlink("/proc/self/exe", ignored);
    if (object.path()[0] == '/')
        return object.path();
    // The loader's name is relative to a directory that the program may have left.
    const auto wanted = reinterpret_cast<std::uintptr_t>(address);
    for (const auto& line :
         params::split(store::read_if_present("/proc/self/maps").value_or(""), "\n")) {
        char* dash = nullptr;
        if (std::strtoull(line.c_str(), &dash, 16) <= wanted &&
            wanted < std::strtoull(dash + 1, nullptr, 16) && line.contains('/'))
            return line.substr(line.find('/'));
    }
    return object.path();
}

} // namespace

Runtime* Runtime::instance() noexcept {
    static Runtime* const runtime = []() -> Runtime* {
        try {
            make_throwing_safe();
            auto configuration = std::make_unique<mca::Configuration>(
                mca::Configuration::Role::observed, mca::Installation::of_runtime(),
                gather_settings());
            make_throwing_safe(); // For the plugins.
            if (!configuration->selected("module").empty())
                return new Runtime(std::move(configuration));
        } catch (const std::exception& error) {
            mpitap_decline(error.what());
        }
        return nullptr;
    }();
    return runtime;
}

Runtime::Runtime(std::unique_ptr<mca::Configuration> configuration)
    : configuration_(std::move(configuration)),
      clock_(configuration_->create<Clock>(*configuration_->selected("clock").front())),
      recording_(configuration_->parameters(), clock_->reader()) {
    const auto on_thread_end = [](void* thread) {
        instance()->release(*static_cast<Thread*>(thread));
    };
    if (const int error = pthread_key_create(&thread_end_, on_thread_end))
        throw std::system_error(error, std::generic_category(), "pthread_key_create");
    writer().header().clock = text(configuration_->selected("clock").front()->name);
    for (const auto& sentence : configuration_->parameters().warnings())
        warn(sentence);
    record_parameters();
    guard_forks();
    start_modules();

    own_libraries_ = loaded_since_runtime();
    active_recording = &recording_;
    running_runtime = this;
    // Last, as a module that throws in here is reported through those.
    set_paused(configuration_->parameters().boolean("module_base_paused"));
}

/// A child may reach a probe, and must not find a lock held by a thread that it lacks. Registered
/// before the modules' own handlers, so that these locks are taken last, as everywhere.
void Runtime::guard_forks() {
    static thread_local Runtime* locked = nullptr;
    pthread_atfork(
        [] {
            if ((locked = running_runtime) == nullptr)
                return;
            locked->threads_mutex_.lock();
            locked->writer().lock();
        },
        [] {
            if (locked == nullptr)
                return;
            locked->writer().unlock();
            locked->threads_mutex_.unlock();
        },
        [] {
            if (locked == nullptr)
                return;
            std::construct_at(&locked->mutex_);
            locked->threads_mutex_.unlock();
            locked->recording_.forked();
        });
}

void Runtime::record_parameters() {
    for (const auto& setting : configuration_->parameters().settings())
        add_row(parameters_table,
                ParameterRow{text(setting.name), text(setting.text), text(setting.source)});
}

void Runtime::start_modules() {
    for (const mca::Entry* entry : configuration_->selected("module")) {
        RunningModule& running = modules_.emplace_back();
        running.name = entry->name;
        try {
            running.module = configuration_->create<Module>(*entry, this);
            running.kinds = running.module->kinds();
            exact_clock_ |= running.module->needs_clock();
            for (const Table* table : entry->descriptor->tables)
                writer().declare(*table);
        } catch (const std::exception& error) {
            running.failed = true;
            warn("module " + entry->name + " did not start: " + error.what());
        } catch (...) {
            running.failed = true;
            warn("module " + entry->name + " did not start: an unknown exception");
        }
    }
}

template <class Action>
void Runtime::tell_modules(Action action) {
    for (RunningModule& running : modules_) {
        try {
            if (!running.failed)
                action(*running.module);
        } catch (...) {
            report_failure(running);
        }
    }
}

bool Runtime::wants(Kind kind) const {
    return std::ranges::any_of(modules_,
                               [&](const RunningModule& module) { return module.kinds.has(kind); });
}

Ticker Runtime::ticker() const {
    return {clock_->is_time_stamp_counter() ? nullptr : clock_->reader()};
}

Ticker Runtime::site_clock() const {
    return exact_clock_ ? ticker() : Ticker{Recording::coarse_ticks};
}

double Runtime::seconds(Duration duration) {
    if (duration.ticks == 0)
        return 0;
    // Measured once, so that a total never falls. An interruption can only lower a reading.
    static const double seconds_per_tick = [&] {
        const store::Anchor& first = writer().header().first;
        double highest = 0;
        for (int attempt = 0; attempt < 3; ++attempt) {
            const auto elapsed =
                static_cast<double>(store::nanoseconds(CLOCK_MONOTONIC) - first.monotonic_ns);
            highest = std::max(highest, elapsed / 1e9 / static_cast<double>(now() - first.ticks));
        }
        return highest;
    }();
    return static_cast<double>(duration.ticks) * seconds_per_tick;
}

std::string Runtime::clock_domain() const {
    return store::clock_identity() + "/" + configuration_->selected("clock").front()->name;
}

Thread& Runtime::this_thread() {
    if (Thread::current != &Thread::idle())
        return *Thread::current;
    const std::scoped_lock lock(threads_mutex_);
    if (unused_threads_.empty()) {
        Thread& thread = threads_.emplace_back();
        thread.number = threads_.size() - 1;
        thread.last_request = static_cast<std::int64_t>(thread.number) << 44;
        thread.call = &add_row(threads_table,
                               CurrentCall{.thread = static_cast<std::int32_t>(thread.number)});
        thread.key_flags = (paused_ ? SiteKey::paused : 0) |
                           (detouring_ || site_clock().read != nullptr ? SiteKey::detour : 0);
        thread.writer = &writer();
        thread.reserve_workspace(0);
        unused_threads_.push_back(&thread);
    }
    Thread::current = unused_threads_.back();
    unused_threads_.pop_back();
    Thread::current->call->alive = true;
    pthread_setspecific(thread_end_, Thread::current);
    return *Thread::current;
}

void Runtime::release(Thread& thread) {
    const std::scoped_lock lock(mutex_);
    tell_modules([](Module& module) { module.end_thread(); });
    const std::scoped_lock threads_lock(threads_mutex_);
    thread.call->alive = false;
    Thread::current = &Thread::idle();
    unused_threads_.push_back(&thread);
}

CallSite& Runtime::add_site(Thread& thread, std::uint64_t key, std::string_view function, Kind kind,
                            void* next) {
    auto site = std::make_unique<CallSite>();
    site->kind = kind;
    site->function = function;
    site->thread = thread.number;
    site->next = site->destination = next;
    site->now = thread.call;
    site->read_clock = site_clock();
    site->key = key;
    const auto [object, base] = object_at(SiteKey::caller(key));
    site->object = object;
    if ((key & SiteKey::foreign) == 0) {
        const store::SiteRecord record{
            text(function), object, reinterpret_cast<std::uintptr_t>(SiteKey::caller(key)) - base};
        site->id = SiteId{writer().append(store::RecordType::site, &record, sizeof record).id};
    }
    if ((key & SiteKey::foreign) == 0) {
        const std::scoped_lock lock(mutex_);
        for (RunningModule& module : modules_)
            if (!module.failed && module.kinds.has(kind) &&
                ((key & SiteKey::paused) == 0 || module.module->ignores_pauses()))
                site->show_to(module);
    }
    return thread.sites.add(key, *thread.own_sites.emplace_back(std::move(site)));
}

std::pair<std::uint32_t, std::uintptr_t> Runtime::object_at(const void* address) {
    const auto object = LoadedObject::containing(address);
    if (!object)
        return {};
    const std::scoped_lock lock(mutex_);
    std::uint32_t& id = objects_[{object->path(), object->base()}];
    if (id == 0) {
        const std::string path = file_of(*object, address);
        const store::ObjectRecord description{text(path),
                                              text(store::fingerprint(path, object->build_id()))};
        id = writer().append(store::RecordType::object, &description, sizeof description).id;
    }
    return {id, object->base()};
}

void Runtime::recheck_sites() {
    const std::scoped_lock lock(threads_mutex_);
    for (Thread& thread : threads_)
        thread.key_flags |= SiteKey::recheck;
}

void Runtime::always_detour() {
    const std::scoped_lock lock(threads_mutex_);
    detouring_ = true;
    for (Thread& thread : threads_)
        thread.key_flags |= SiteKey::detour;
}

void Runtime::drop_unloaded_sites(Thread& thread) {
    thread.key_flags &= ~SiteKey::recheck;
    thread.sites.remove_if([&](const CallSite& site) {
        return object_at(SiteKey::caller(site.key)).first != site.object;
    });
}

void Runtime::before_start(std::string_view mpi_library, Library& library) {
    const std::scoped_lock lock(mutex_);
    recording_.starting(mpi_library);
    tell_modules([&](Module& module) { module.before_start(library); });
    release_pages(own_libraries_);
}

void Runtime::after_start(const Job& job) {
    const std::scoped_lock lock(mutex_);
    writer().header().rank = job.rank;
    writer().header().size = job.size;
    tell_modules([&](Module& module) { module.after_start(job); });
    recording_.started(job.concurrent);
}

void Runtime::before_end() {
    const std::scoped_lock lock(mutex_);
    recording_.stopping();
    tell_modules([](Module& module) { module.before_end(); });
}

void Runtime::after_end() {
    const std::scoped_lock lock(mutex_);
    recording_.finished();
}

void Runtime::set_paused(bool paused) {
    const std::scoped_lock lock(mutex_);
    recording_.set_paused(paused);
    tell_modules([&](Module& module) { module.set_paused(paused); });
    const std::scoped_lock threads_lock(threads_mutex_);
    paused_ = paused;
    for (Thread& thread : threads_)
        if (paused)
            thread.key_flags |= SiteKey::paused;
        else
            thread.key_flags &= ~SiteKey::paused;
}

void Runtime::offer_probes(mpitap_probe* first, mpitap_probe* end) {
    tell_modules([&](Module& module) { module.offer_probes(first, end); });
}

void Runtime::begin_recording() {
    const std::scoped_lock lock(mutex_);
    if (writer().header().phase != store::Phase::finished)
        recording_.begin();
}

void Runtime::record_even_without_mpi() {
    recording_.last_until_exit();
    // Such a process may fork first, and leave MPI to its child.
    if (!LoadedObject::find(
            [](const LoadedObject& object) { return object.symbol("PMPI_Init") != nullptr; }))
        begin_recording();
}

std::unique_ptr<SideFile> Runtime::side_file(std::string_view name) {
    return make_side_file(recording_, std::string(name));
}

Log* Runtime::log() {
    return logs_ ? logs_() : nullptr;
}

NoteType Runtime::declare_note(const Table& fields, NoteShape shape) {
    const std::string record = static_cast<char>(shape) + store::encode(fields);
    return NoteType{writer().append(store::RecordType::note_type, record.data(), record.size()).id};
}

void Runtime::publish(PublishedVariable variable) {
    using enum VariableType;
    const PerformanceVariable& about = variable.about;
    if (about.binding != VariableBinding::none ||
        (about.type != uint32 && about.type != uint64 && about.type != real))
        throw std::invalid_argument(about.name + " must be an unbound uint32, uint64 or real");
    const std::scoped_lock lock(threads_mutex_);
    if (std::ranges::none_of(published_, [&](const PublishedVariable& other) {
            return other.about.name == about.name &&
                   other.about.variable_class == about.variable_class;
        }))
        published_.push_back(std::move(variable));
}

const PublishedVariable* Runtime::published(std::size_t index) {
    const std::scoped_lock lock(threads_mutex_);
    return index < published_.size() ? &published_[index] : nullptr;
}

void Runtime::rebind(const char* function, void* replacement) {
    LoadedObject::for_each([&](const LoadedObject& object) {
        if (!object.contains(replacement))
            object.rebind(function, replacement);
    });
}

void* Runtime::append(const Table& table, const void* row, std::size_t size) {
    return writer().append_row(table, row, size).payload;
}

void report_failure(RunningModule& module) noexcept {
    std::string cause = "an unknown exception";
    try {
        throw;
    } catch (const std::exception& error) {
        cause = error.what();
    } catch (...) { // The cause stays unknown.
    }
    module.failed = true;
    active_recording->warn("module " + module.name +
                           " failed, so its tables are incomplete: " + cause);
}

} // namespace mpitap::runtime

void mpitap_decline(const char* reason) noexcept {
    using namespace mpitap::runtime;
    make_throwing_safe();
    Output output(requested_output());
    try {
        std::filesystem::remove(output.open());
    } catch (const std::system_error&) {
        // With no directory to keep it in, it is only printed.
    }
    output.say(std::string("not recording: ") + reason);
}

mpitap::Host* mpitap_start_host() noexcept {
    return mpitap::runtime::Runtime::instance();
}

void mpitap_offer_probes(mpitap_probe* first, mpitap_probe* end) noexcept {
    if (auto* runtime = mpitap::runtime::Runtime::instance())
        runtime->offer_probes(first, end);
}
