// A complete module: point-to-point messages by tag. docs/writing-a-module.md explains it.
#include <mpitap/module.hpp>

using namespace mpitap;

struct Row {
    void on(const Send& send) { messages += send.message.tag >= from_tag ? 1 : 0; }

    SiteId site{};
    std::int64_t from_tag = 0;
    std::int64_t messages = 0;
};

constexpr std::array columns{MPITAP_COLUMN(Row, site, key, "", "Where they were sent"),
                             MPITAP_COLUMN(Row, messages, sum, "", "How many")};
constexpr Table table{.name = "tags.sent", .help = "Messages with high tags", .columns = columns};
constexpr std::array tables{&table};

constexpr std::array parameters{
    Parameter{.name = "from",
              .type = Parameter::Type::integer,
              .default_value = "0",
              .minimum = "0",
              .level = 1,
              .help = "The least tag to count. Raise it to see fewer."}};

class Tags final : public Module {
public:
    explicit Tags(const Context& context)
        : host_(*context.host), from_(context.parameters.integer("from")) {}

    Kinds kinds() const override { return {Kind::send, Kind::exchange}; }
    void watch(Site& site) override { site.observe(host_.add_row(table, Row{site.id, from_})); }

private:
    Host& host_;
    std::int64_t from_;
};

MPITAP_COMPONENT(module, tags){.version = "1.0",
                               .description = "Counts messages by tag",
                               .parameters = parameters,
                               .tables = tables,
                               .create = create<Tags>};
