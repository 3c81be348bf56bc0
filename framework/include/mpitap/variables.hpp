/// @file
/// MPI_T's variables, free of MPI's types: the library's, and those that modules add.
#pragma once

#include <mpitap/events.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace mpitap {

/// As the MPI standard defines them.
enum class VariableClass : std::uint8_t {
    state,
    level,
    size,
    percentage,
    highwatermark,
    lowwatermark,
    counter,
    aggregate,
    timer,
    generic,
};
/// Its values in a table, in order.
constexpr std::string_view words_of(VariableClass /*tag*/) {
    return "state,level,size,percentage,highwatermark,lowwatermark,counter,aggregate,timer,generic";
}

/// Whether a variable of this class adds up what has happened since it was started.
constexpr bool accumulates(VariableClass variable_class) {
    using enum VariableClass;
    return variable_class == counter || variable_class == aggregate || variable_class == timer;
}

/// Of one element. The integers go by their width, which is what libraries agree on.
enum class VariableType : std::uint8_t { int32, uint32, int64, uint64, real, boolean, text, other };
/// Its values in a table, in order.
constexpr std::string_view words_of(VariableType /*tag*/) {
    return "int32,uint32,int64,uint64,double,bool,text,other";
}

/// The kind of object for each of which a variable has a value.
enum class VariableBinding : std::uint8_t {
    none,
    communicator,
    datatype,
    error_handler,
    file,
    group,
    operation,
    request,
    window,
    message,
    info,
};
/// Its values in a table, in order.
constexpr std::string_view words_of(VariableBinding /*tag*/) {
    return "none,communicator,datatype,error_handler,file,group,operation,request,window,message,"
           "info";
}

/// Its name and class together tell it from every other.
struct PerformanceVariable {
    std::string name{};
    VariableClass variable_class = VariableClass::generic;
    std::string description{};
    std::string unit{}; ///< Empty if it is not known.
    VariableType type = VariableType::uint64;
    VariableBinding binding = VariableBinding::none;
};

/// One of mpitap's own: a single uint32, uint64 or real, bound to no object.
struct PublishedVariable {
    PerformanceVariable about;
    /// Called on any thread, also before MPI starts and after it ends. For a class that
    /// accumulates, it gives the total so far. Nothing if the figure is not known.
    std::function<std::optional<double>()> read;
};

/// A setting of the library.
struct ControlVariable {
    std::string name{};
    std::string description{};
    VariableType type = VariableType::other;
    VariableBinding binding = VariableBinding::none;
    std::optional<std::string> value{}; ///< Nothing if it cannot be read.
};

/// A performance variable of the library that is bound and started.
class Gauge {
public:
    virtual ~Gauge() = default;

    /// Gives a value for each element. False if it cannot be read, or its object is gone.
    virtual bool read(std::vector<double>& values) = 0;
};

/// The library's MPI_T, used in a way that the program cannot notice. Any thread may call it while
/// MPI is running, and no Gauge may outlast that.
class ToolInterface {
public:
    virtual ~ToolInterface() = default;

    /// The library's own, without those that modules publish.
    virtual std::vector<PerformanceVariable> performance_variables() = 0;
    /// With their values now.
    virtual std::vector<ControlVariable> control_variables() = 0;
    /// `object` is of the variable's binding, or null for none. Null if the variable is not a
    /// number, or belongs to a part of the library that does not serve the object.
    virtual std::unique_ptr<Gauge> bind(const PerformanceVariable& variable,
                                        const Communicator* object) = 0;
};

/// Follows the communicators and windows that variables can be bound to.
class ObjectWatcher {
public:
    virtual ~ObjectWatcher() = default;

    /// The adapter may be holding locks, so this must call nothing of Library's, nor wait for a
    /// thread that does.
    virtual void made(const Communicator& object, VariableBinding kind) = 0;
    /// The library is about to free it.
    virtual void closing(const Communicator& object) = 0;
};

} // namespace mpitap
