#include "framework/mpi/adapter/tool/library_variables.hpp"

#include "framework/mpi/adapter/communicators.hpp"
#include "framework/mpi/adapter/tool/access.hpp"
#include "framework/mpi/adapter/tool/types.hpp"

#include <charconv>

namespace mpitap::mpi::tool {
namespace {

/// What the get_info functions say of either kind of variable.
struct Info {
    /// `get` is asked for the lengths of the texts, and then for everything.
    bool fill(auto get) {
        if (get(nullptr, nullptr) != MPI_SUCCESS)
            return false;
        name.resize(static_cast<std::size_t>(name_length));
        description.resize(static_cast<std::size_t>(description_length));
        const bool filled = get(name.data(), description.data()) == MPI_SUCCESS;
        name.resize(std::strlen(name.c_str()));
        description.resize(std::strlen(description.c_str()));
        return filled;
    }

    std::string name, description;
    int name_length = 0, description_length = 0, verbosity = 0, binding = 0;
    int variable_class = 0, read_only = 0, continuous = 0, atomic = 0, scope = 0;
    MPI_Datatype datatype{};
    MPI_T_enum enumeration{};
};

// Each gives nothing for an index that is no longer valid, as most of Open MPI's may be.

std::optional<Info> performance_info(int index) {
    Info info;
    const auto get = [&](char* name, char* description) {
        return MPITAP_PMPI(T_pvar_get_info)(index, name, &info.name_length, &info.verbosity,
                                            &info.variable_class, &info.datatype, &info.enumeration,
                                            description, &info.description_length, &info.binding,
                                            &info.read_only, &info.continuous, &info.atomic);
    };
    return info.fill(get) ? std::optional(std::move(info)) : std::nullopt;
}

std::optional<Info> control_info(int index) {
    Info info;
    const auto get = [&](char* name, char* description) {
        return MPITAP_PMPI(T_cvar_get_info)(index, name, &info.name_length, &info.verbosity,
                                            &info.datatype, &info.enumeration, description,
                                            &info.description_length, &info.binding, &info.scope);
    };
    return info.fill(get) ? std::optional(std::move(info)) : std::nullopt;
}

std::string text_of(VariableType type, const std::vector<char>& buffer, std::size_t count) {
    if (type == VariableType::text)
        return buffer.data();
    std::string text;
    for (std::size_t i = 0; i < count; ++i)
        text.append(i > 0 ? " " : "") +=
            with_number(type, [&]<class Number>(Number) -> std::string {
                const auto number = element_of<Number>(buffer.data(), i);
                if (type == VariableType::boolean)
                    return number != 0 ? "true" : "false";
                std::array<char, 32> digits{};
                return {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr};
            });
    return text;
}

std::optional<std::string> read_control(int index, VariableType type) {
    const auto room = room_for_control(index, type == VariableType::text);
    MPI_T_cvar_handle handle{};
    int count = 0;
    if (!room || MPITAP_PMPI(T_cvar_handle_alloc)(index, nullptr, &handle, &count) != MPI_SUCCESS)
        return std::nullopt;
    const auto elements = static_cast<std::size_t>(count);
    std::vector<char> buffer((elements + 1) * sizeof(double) + *room);
    const int result = MPITAP_PMPI(T_cvar_read)(handle, buffer.data());
    MPITAP_PMPI(T_cvar_handle_free)(&handle);
    return result == MPI_SUCCESS ? std::optional(text_of(type, buffer, elements)) : std::nullopt;
}

/// It is never stopped: on Open MPI, that would stop the program's monitoring too.
class Handle final : public Gauge {
public:
    Handle(const PerformanceVariable& variable, const Comm* object)
        : type_(variable.type), object_(object), bound_to_(object != nullptr ? +object->handle : 0),
          exists_(existence_of(variable.binding, bound_to_)) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;

    ~Handle() override {
        const Access access;
        if (handle_ != MPI_T_PVAR_HANDLE_NULL)
            MPITAP_PMPI(T_pvar_handle_free)(session_, &handle_);
        if (session_ != MPI_T_PVAR_SESSION_NULL)
            MPITAP_PMPI(T_pvar_session_free)(&session_);
    }

    bool start(int index) {
        const auto info = performance_info(index);
        MPI_T_pvar_handle handle{};
        // Its low bytes are the handle, whatever its width.
        if (!info || MPITAP_PMPI(T_pvar_session_create)(&session_) != MPI_SUCCESS ||
            MPITAP_PMPI(T_pvar_handle_alloc)(session_, index, &bound_to_, &handle, &count_) !=
                MPI_SUCCESS)
            return false;
        handle_ = handle;
        return info->continuous != 0 || start_unnoticed(session_, handle_) == MPI_SUCCESS;
    }

    bool read(std::vector<double>& values) override {
        const Access access;
        values.assign(static_cast<std::size_t>(count_), 0);
        if ((object_ != nullptr && object_->handle != bound_to_) || !exists_() ||
            MPITAP_PMPI(T_pvar_read)(session_, handle_, values.data()) != MPI_SUCCESS)
            return false;
        // In place and from the end, as no element is wider than a double.
        with_number(type_, [&]<class Number>(Number) {
            for (std::size_t i = values.size(); i-- > 0;)
                values[i] = static_cast<double>(element_of<Number>(values.data(), i));
        });
        return true;
    }

private:
    VariableType type_;
    const Comm* object_;
    std::int64_t bound_to_;
    std::function<bool()> exists_;
    MPI_T_pvar_session session_ = MPI_T_PVAR_SESSION_NULL;
    MPI_T_pvar_handle handle_ = MPI_T_PVAR_HANDLE_NULL;
    int count_ = 0;
};

class LibraryVariables final : public ToolInterface {
public:
    std::vector<PerformanceVariable> performance_variables() override {
        const Access access;
        std::vector<PerformanceVariable> all;
        int count = 0;
        if (access)
            MPITAP_PMPI(T_pvar_get_num)(&count);
        for (int index = 0; index < count; ++index)
            if (auto info = performance_info(index)) {
                const VariableClass variable_class = class_of(info->variable_class);
                const VariableType type = type_of(info->datatype);
                // The one unit that the standard fixes.
                const bool in_seconds =
                    variable_class == VariableClass::timer && type == VariableType::real;
                all.push_back({std::move(info->name), variable_class, std::move(info->description),
                               in_seconds ? "seconds" : "", type, binding_of(info->binding)});
            }
        return all;
    }

    std::vector<ControlVariable> control_variables() override {
        const Access access;
        std::vector<ControlVariable> all;
        int count = 0;
        if (access)
            MPITAP_PMPI(T_cvar_get_num)(&count);
        for (int index = 0; index < count; ++index)
            if (auto info = control_info(index)) {
                ControlVariable& control = all.emplace_back(
                    ControlVariable{std::move(info->name), std::move(info->description),
                                    type_of(info->datatype), binding_of(info->binding)});
                if (control.type == VariableType::text)
                    control.value = text_in_effect(control.name);
                if (!control.value && control.type != VariableType::other &&
                    control.binding == VariableBinding::none)
                    control.value = read_control(index, control.type);
            }
        return all;
    }

    std::unique_ptr<Gauge> bind(const PerformanceVariable& variable,
                                const Communicator* object) override {
        const Access access;
        const auto* comm = static_cast<const Comm*>(object);
        int index = 0;
        if (!access || !is_number(variable.type) ||
            (comm == nullptr) != (variable.binding == VariableBinding::none) ||
            !can_bind(variable, comm != nullptr ? +comm->handle : 0) ||
            MPITAP_PMPI(T_pvar_get_index)(
                variable.name.c_str(), constant_of(variable.variable_class), &index) != MPI_SUCCESS)
            return nullptr;
        auto handle = std::make_unique<Handle>(variable, comm);
        return handle->start(index) ? std::move(handle) : nullptr;
    }
};

} // namespace

ToolInterface& library_variables() {
    static auto& instance = *new LibraryVariables;
    return instance;
}

} // namespace mpitap::mpi::tool
