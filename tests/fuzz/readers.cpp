// A libFuzzer harness. Each input replaces the file FUZZ_FILE, which is then read as the commands
// read it. contrib/check-sanitizers builds it, and makes the runs in its working directory.
#include "framework/cli/output.hpp"
#include "framework/cli/reader.hpp"
#include "framework/store/files.hpp"
#include "framework/store/read/algebra/difference.hpp"
#include "params/parse.hpp"
#include "tests/support/damage.hpp"

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t room);

namespace mpitap::test {
namespace {

namespace fs = std::filesystem;

const fs::path& fuzzed() {
    static const fs::path file = std::getenv("FUZZ_FILE");
    return file;
}

mca::Configuration configure(std::vector<params::Assignment> assignments) {
    return {mca::Configuration::Role::command, mca::Installation::of_command(),
            std::move(assignments)};
}

mca::Configuration& with_format(const std::string& format) {
    static std::map<std::string, mca::Configuration> made;
    if (!made.contains(format))
        made.emplace(format, configure({{"format", format, "--format"}}));
    return made.at(format);
}

/// Goes one of the ways that a user can, since all of them together would be slow.
void use(const std::shared_ptr<cli::Reader>& reader, std::uint64_t choice) {
    constexpr std::array ways{"text", "text", "html", "json", "export", "perfetto", "diff"};
    const std::string way = ways[choice % ways.size()];
    const auto format = cli::selected_format(
        with_format(way == "export" || way == "diff" ? std::string("text") : way));
    cli::Output nowhere("/dev/null", store::Directory("."));
    if (way == "export" || way == "perfetto") {
        if (reader->run().trace() != nullptr)
            format->write_trace(nowhere, reader->run(), {});
    } else if (way == "diff") {
        static const auto before = cli::read_operand(with_format("text"), "intact");
        cli::Reader difference(
            with_format("text"), "difference",
            std::make_shared<store::algebra::DifferenceRun>(
                before, store::algebra::Operand{"after", {reader, &reader->run()}}));
        format->write_report(nowhere.stream(), difference.run(), difference.summary());
    } else {
        format->write_report(nowhere.stream(), reader->run(), reader->summary());
    }
}

std::shared_ptr<cli::Reader> open(const fs::path& run, const std::string& clocks = {}) {
    return std::make_shared<cli::Reader>(with_format("text"), store::Directory(run), clocks);
}

bool names_the_file(std::string_view message) {
    return message.contains(fuzzed().filename().string());
}

/// Nothing may throw, and at most one rank may be missing, with a note on its file.
void read_job(std::uint64_t choice) {
    const auto reader = open(fuzzed().parent_path());
    static const auto ranks = store::Directory(fuzzed().parent_path()).rank_files().size();
    const auto notes = reader->run().notes();
    const bool named = std::ranges::any_of(notes, names_the_file);
    if (reader->run().records("run.ranks").size() + (named ? 1 : 0) < ranks)
        throw std::logic_error("a rank is missing, and no note names its file");
    use(reader, choice);
}

void read(std::string_view input) {
    store::replace(fuzzed(), input);
    const std::uint64_t choice = store::hash(input);
    if (fuzzed().has_parent_path())
        return read_job(choice);
    try {
        if (fuzzed().extension() == ".yaml")
            configure(params::read_file(fuzzed()));
        else
            use(open("intact", fuzzed()), choice);
    } catch (const std::runtime_error& refusal) {
        if (!names_the_file(refusal.what()))
            throw;
    }
}

} // namespace
} // namespace mpitap::test

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    mpitap::test::read({data, size});
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
    if (const auto kind = mpitap::test::fuzzed().extension(); kind != ".tap" && kind != ".log")
        return LLVMFuzzerMutate(data, size, room);
    std::string bytes(data, size);
    std::mt19937 random(seed);
    mpitap::test::damage(bytes, random);
    return bytes.copy(data, room);
}
