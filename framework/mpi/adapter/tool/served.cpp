#include "framework/mpi/adapter/tool/served.hpp"

#include "framework/mpi/adapter/tool/access.hpp"
#include "framework/mpi/adapter/tool/numbering.hpp"
#include "framework/mpi/adapter/tool/own_handle.hpp"

namespace mpitap::mpi::tool::served {
namespace {

constexpr std::string_view own_category = "mpitap";

/// Sessions are the library's own, so that its variables work as ever.
struct State {
    std::vector<const PublishedVariable*> own;
    Numbering variables, categories;
    std::map<Handle, std::unique_ptr<OwnHandle>> handles;
};

State& state() {
    static auto& instance = *new State;
    return instance;
}

int own_count() {
    while (const PublishedVariable* variable = process->published(state().own.size()))
        state().own.push_back(variable);
    return static_cast<int>(state().own.size());
}

const Numbering& variables() {
    int count = 0;
    MPITAP_PMPI(T_pvar_get_num)(&count);
    state().variables.extend(count, own_count());
    return state().variables;
}

const Numbering& categories() {
    int count = 0;
    MPITAP_PMPI(T_category_get_num)(&count);
    state().categories.extend(count, 1);
    return state().categories;
}

/// Null if the library has one of that name and class, which it may gain in MPI_Init.
const PublishedVariable* own_variable(int index) {
    const PublishedVariable* variable = state().own[static_cast<std::size_t>(index)];
    return MPITAP_PMPI(T_pvar_get_index)(variable->about.name.c_str(),
                                         constant_of(variable->about.variable_class),
                                         &index) != MPI_SUCCESS
               ? variable
               : nullptr;
}

/// Calls `of_library` or `own` with the index on that side.
int by_side(const Numbering& numbering, int index, auto of_library, auto own) {
    const auto place = numbering.place_of(index);
    return !place       ? MPI_T_ERR_INVALID_INDEX
           : place->own ? own(place->index)
                        : of_library(place->index);
}

int by_variable(int index, auto of_library, auto own) {
    return by_side(variables(), index, of_library, [&](int own_index) {
        const PublishedVariable* variable = own_variable(own_index);
        return variable != nullptr ? own(*variable) : MPI_T_ERR_INVALID_INDEX;
    });
}

/// A null pointer says that the program does not want the value.
template <class T>
void give(T* into, std::type_identity_t<T> value) {
    if (into != nullptr)
        *into = value;
}

/// By MPI_T's convention for strings.
void give_text(char* into, int* length, std::string_view text) {
    if (length != nullptr && into != nullptr && *length > 0) {
        text = text.substr(0, static_cast<std::size_t>(*length) - 1);
        into[text.copy(into, text.size())] = '\0';
    }
    give(length, static_cast<int>(text.size()) + 1);
}

int give_result(int* into, int value) {
    give(into, value);
    return into != nullptr ? MPI_SUCCESS : MPI_T_ERR_INVALID;
}

/// Has the library fill in as many of `indices` as it will, and renumbers just those.
int renumbered(const Numbering& numbering, int length, int* indices, auto fill) {
    if (length <= 0 || indices == nullptr)
        return fill(indices);
    std::vector<int> theirs(static_cast<std::size_t>(length), -1);
    const int result = fill(theirs.data());
    for (std::size_t i = 0; i < theirs.size() && theirs[i] >= 0; ++i)
        indices[i] = numbering.shown({false, theirs[i]});
    return result;
}

template <class... Buffer>
int on_handle(int (OwnHandle::*own)(Buffer...), auto next, Session session, Handle handle,
              Buffer... buffer) {
    const auto found = state().handles.find(handle);
    if (found == state().handles.end())
        return next(session, handle, buffer...);
    if (session == MPI_T_PVAR_SESSION_NULL)
        return MPI_T_ERR_INVALID_SESSION;
    return found->second->session() == session ? ((*found->second).*own)(buffer...)
                                               : MPI_T_ERR_INVALID_HANDLE;
}

/// MPI_T_PVAR_ALL_HANDLES passes over the variables that do not allow the operation.
int on_any_handles(int (OwnHandle::*own)(), auto next, Session session, Handle handle) {
    if (handle == all_handles())
        for (const auto& [key, each] : state().handles)
            if (each->session() == session && !each->is_continuous())
                ((*each).*own)();
    return on_handle(own, next, session, handle);
}

} // namespace

int pvar_get_num(decltype(MPI_T_pvar_get_num) next, int* count) {
    const int result = next(count);
    return result == MPI_SUCCESS ? give_result(count, variables().size()) : result;
}

int pvar_get_info(decltype(MPI_T_pvar_get_info) next, int index, char* name, int* name_length,
                  int* verbosity, int* variable_class, MPI_Datatype* datatype,
                  MPI_T_enum* enumeration, char* description, int* description_length, int* binding,
                  int* read_only, int* continuous, int* atomic) {
    const auto of_library = [&](int theirs) {
        return next(theirs, name, name_length, verbosity, variable_class, datatype, enumeration,
                    description, description_length, binding, read_only, continuous, atomic);
    };
    return by_variable(index, of_library, [&](const PublishedVariable& variable) {
        const bool counts = accumulates(variable.about.variable_class);
        give_text(name, name_length, variable.about.name);
        give_text(description, description_length, variable.about.description);
        give(verbosity, MPI_T_VERBOSITY_USER_BASIC);
        give(variable_class, constant_of(variable.about.variable_class));
        give(datatype, datatype_of(variable.about.type));
        give(enumeration, MPI_T_ENUM_NULL);
        give(binding, MPI_T_BIND_NO_OBJECT);
        give(read_only, counts ? 0 : 1);
        give(continuous, counts ? 0 : 1);
        give(atomic, counts ? 1 : 0);
        return MPI_SUCCESS;
    });
}

int pvar_get_index(decltype(MPI_T_pvar_get_index) next, const char* name, int variable_class,
                   int* index) {
    const int result = next(name, variable_class, index);
    if (result == MPI_SUCCESS)
        return give_result(index, variables().shown({false, *index}));
    for (int own = 0; name != nullptr && own < own_count(); ++own)
        if (const PerformanceVariable& about = state().own[static_cast<std::size_t>(own)]->about;
            about.name == name && constant_of(about.variable_class) == variable_class)
            return give_result(index, variables().shown({true, own}));
    return result;
}

int pvar_handle_alloc(decltype(MPI_T_pvar_handle_alloc) next, Session session, int index,
                      void* object, Handle* handle, int* count) {
    const auto of_library = [&](int theirs) {
        return next(session, theirs, object, handle, count);
    };
    return by_variable(index, of_library, [&](const PublishedVariable& variable) -> int {
        if (session == MPI_T_PVAR_SESSION_NULL)
            return MPI_T_ERR_INVALID_SESSION;
        if (handle == nullptr || count == nullptr)
            return MPI_T_ERR_INVALID;
        auto own = std::make_unique<OwnHandle>(session, variable);
        *handle = reinterpret_cast<Handle>(own.get());
        state().handles[*handle] = std::move(own);
        return give_result(count, 1);
    });
}

int pvar_handle_free(decltype(MPI_T_pvar_handle_free) next, Session session, Handle* handle) {
    if (handle == nullptr || !state().handles.contains(*handle))
        return next(session, handle);
    if (state().handles[*handle]->session() != session)
        return MPI_T_ERR_INVALID_HANDLE;
    state().handles.erase(std::exchange(*handle, MPI_T_PVAR_HANDLE_NULL));
    return MPI_SUCCESS;
}

int pvar_session_free(decltype(MPI_T_pvar_session_free) next, Session* session) {
    if (session != nullptr)
        std::erase_if(state().handles,
                      [&](const auto& each) { return each.second->session() == *session; });
    return next(session);
}

int pvar_start(decltype(MPI_T_pvar_start) next, Session session, Handle handle) {
    return on_any_handles(&OwnHandle::start, next, session, handle);
}

int pvar_stop(decltype(MPI_T_pvar_stop) next, Session session, Handle handle) {
    return on_any_handles(&OwnHandle::stop, next, session, handle);
}

int pvar_reset(decltype(MPI_T_pvar_reset) next, Session session, Handle handle) {
    return on_any_handles(&OwnHandle::reset, next, session, handle);
}

int pvar_read(decltype(MPI_T_pvar_read) next, Session session, Handle handle, void* buffer) {
    return on_handle(&OwnHandle::read, next, session, handle, buffer);
}

int pvar_readreset(decltype(MPI_T_pvar_readreset) next, Session session, Handle handle,
                   void* buffer) {
    return on_handle(&OwnHandle::read_and_reset, next, session, handle, buffer);
}

int pvar_write(decltype(MPI_T_pvar_write) next, Session session, Handle handle,
               const void* buffer) {
    return on_handle(&OwnHandle::write, next, session, handle, buffer);
}

int category_get_num(decltype(MPI_T_category_get_num) next, int* count) {
    const int result = next(count);
    return result == MPI_SUCCESS ? give_result(count, categories().size()) : result;
}

int category_get_info(decltype(MPI_T_category_get_info) next, int index, char* name,
                      int* name_length, char* description, int* description_length, int* controls,
                      int* variables, int* subcategories) {
    const auto of_library = [&](int theirs) {
        return next(theirs, name, name_length, description, description_length, controls, variables,
                    subcategories);
    };
    return by_side(categories(), index, of_library, [&](int /*own*/) {
        give_text(name, name_length, own_category);
        give_text(description, description_length, "The figures of mpitap's modules");
        give(controls, 0);
        give(variables, own_count());
        give(subcategories, 0);
        return MPI_SUCCESS;
    });
}

int category_get_index(decltype(MPI_T_category_get_index) next, const char* name, int* index) {
    if (name != nullptr && name == own_category)
        return give_result(index, categories().shown({true, 0}));
    const int result = next(name, index);
    return result == MPI_SUCCESS ? give_result(index, categories().shown({false, *index})) : result;
}

int category_get_pvars(decltype(MPI_T_category_get_pvars) next, int index, int length,
                       int* indices) {
    const auto of_library = [&](int theirs) {
        return renumbered(variables(), length, indices,
                          [&](int* into) { return next(theirs, length, into); });
    };
    return by_side(categories(), index, of_library, [&](int /*own*/) {
        for (int own = 0; own < std::min(length, own_count()); ++own) {
            if (indices == nullptr)
                return MPI_T_ERR_INVALID;
            indices[own] = variables().shown({true, own});
        }
        return MPI_SUCCESS;
    });
}

int category_get_categories(decltype(MPI_T_category_get_categories) next, int index, int length,
                            int* indices) {
    return renumbered(categories(), length, indices,
                      [&](int* into) { return category_get_others(next, index, length, into); });
}

int category_get_others(int (*next)(int, int, int*), int index, int length, int* indices) {
    return by_side(
        categories(), index, [&](int theirs) { return next(theirs, length, indices); },
        [](int /*own*/) { return MPI_SUCCESS; });
}

int category_get_num_events(int (*next)(int, int*), int index, int* count) {
    return by_side(
        categories(), index, [&](int theirs) { return next(theirs, count); },
        [&](int /*own*/) { return give_result(count, 0); });
}

int category_changed(decltype(MPI_T_category_changed) next, int* stamp) {
    const int result = next(stamp);
    return result == MPI_SUCCESS ? give_result(stamp, *stamp + own_count()) : result;
}

} // namespace mpitap::mpi::tool::served
