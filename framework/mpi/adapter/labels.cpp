#include "framework/mpi/adapter/labels.hpp"

namespace mpitap::mpi {
namespace {

constexpr std::int32_t most_for_each_line = 100;

Labels::Made add(const store::LabelRecord& label) {
    const auto record = process->writer().append(store::RecordType::label, &label, sizeof label);
    return {Label{record.id}, static_cast<store::LabelRecord*>(record.payload)};
}

} // namespace

Labels::Made Labels::made_at(const runtime::CallSite& site) {
    Line& line = lines_[site.key & ~runtime::SiteKey::paused];
    if (line.count < most_for_each_line)
        return add({{}, site.id, ++line.count});
    if (line.shared == Label{})
        line.shared = add({{}, site.id, -(line.count + 1)}).id;
    return {line.shared, nullptr};
}

Labels::Made Labels::named(std::string_view name) {
    const Text text = process->text(name);
    Label& label = names_[text];
    if (label == Label{})
        label = add({text, {}, 0}).id;
    return {label, nullptr};
}

} // namespace mpitap::mpi
