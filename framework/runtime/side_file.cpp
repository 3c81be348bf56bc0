#include "framework/runtime/side_file.hpp"

#include "framework/store/files.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace mpitap::runtime {
namespace {

class RunFile final : public SideFile {
public:
    RunFile(Recording& recording, std::string name)
        : recording_(recording), name_(std::move(name)) {}

    void append(std::span<const std::string_view> pieces) override {
        const store::File file(path(), O_WRONLY | (size_ == 0 ? O_CREAT : 0));
        try {
            size_ += file.write_at(size_, pieces);
        } catch (const std::system_error&) {
            [[maybe_unused]] const int ignored =
                ftruncate(file.descriptor(), static_cast<off_t>(size_));
            throw;
        }
    }

    void read(std::int64_t offset, std::span<char> into) const override {
        const store::File file(path(), O_RDONLY);
        if (file.read_at(static_cast<std::size_t>(offset), into) != into.size())
            file.fail(EIO);
    }

    std::int64_t free_space() const override {
        return static_cast<std::int64_t>(std::filesystem::space(path().parent_path()).available);
    }

private:
    std::filesystem::path path() const {
        if (recording_.file().empty())
            throw std::system_error(ENOENT, std::generic_category(), "the run directory");
        return store::side_file_of(recording_.file(), name_);
    }

    Recording& recording_;
    std::string name_;
    std::size_t size_ = 0;
};

} // namespace

std::unique_ptr<SideFile> make_side_file(Recording& recording, std::string name) {
    return std::make_unique<RunFile>(recording, std::move(name));
}

} // namespace mpitap::runtime
