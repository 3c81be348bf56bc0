// A module that throws what is no std::exception, from the member that THROW_IN names.
#include <mpitap/module.hpp>

namespace {

using namespace mpitap;

void reach(std::string_view member) {
    if (const char* chosen = std::getenv("THROW_IN"); chosen != nullptr && member == chosen)
        throw 1;
}

class Throwing final : public Module {
public:
    explicit Throwing(const Context& /*context*/) { reach("create"); }
    Kinds kinds() const override { return reach("kinds"), Kinds::all(); }
    void watch(Site& site) override { reach("watch"), site.observe(*this); }
    void on(const Enter& /*call*/) { reach("on"); }
    void before_start(Library& /*library*/) override { reach("before_start"); }
    void after_start(const Job& /*job*/) override { reach("after_start"); }
    void before_end() override { reach("before_end"); }
    void set_paused(bool /*paused*/) override { reach("set_paused"); }
};

} // namespace

MPITAP_COMPONENT(module, throwing){
    .version = "1", .description = "Throws", .create = mpitap::create<Throwing>};
