#include "framework/store/read/printed.hpp"

#include "framework/store/read/rank_file.hpp"

#include <charconv>
#include <cstdio>
#include <utility>

namespace mpitap::store {
namespace {

using Takes = Conversion::Takes;

constexpr int widest = 400;

class Arguments {
public:
    Arguments(std::string_view format, std::string_view stored) : numbers_(stored) {
        std::size_t size = 0;
        while (!format.empty()) {
            const Conversion each = Conversion::next(format);
            const Takes takes = each.takes().value_or(Takes::nothing);
            size += ((each.width == "*") + (each.precision == ".*")) * sizeof(int) +
                    Conversion::size_of(takes);
        }
        strings_ = numbers_.substr(std::min(numbers_.size(), size));
    }

    template <class T>
    T number() {
        if (numbers_.size() < sizeof(T))
            return {};
        return load<T>(std::exchange(numbers_, numbers_.substr(sizeof(T))).data());
    }

    std::string string() {
        std::string text(strings_.substr(0, strings_.find('\0')));
        strings_.remove_prefix(std::min(strings_.size(), text.size() + 1));
        return text;
    }

    /// A width, or a precision without its dot.
    int size(std::string_view digits) {
        std::int64_t value = 0;
        if (digits == "*")
            value = number<int>();
        else
            std::from_chars(digits.begin(), digits.end(), value);
        return static_cast<int>(std::clamp<std::int64_t>(value, -widest, widest));
    }

private:
    std::string_view numbers_, strings_;
};

std::string convert(const Conversion& conversion, Takes takes, Arguments& arguments) {
    const int width = arguments.size(conversion.width);
    const int precision =
        conversion.precision.empty() ? -1 : arguments.size(conversion.precision.substr(1));
    const auto with = [&](std::string_view length, auto value) {
        const std::string format =
            "%" + std::string(conversion.flags) + "*.*" + std::string(length) + conversion.letter;
        std::array<char, std::size_t{2} * widest> text{};
        (void)std::snprintf(text.data(), text.size(), format.c_str(), width, precision, value);
        return std::string(text.data());
    };
    if (takes == Takes::string)
        return with("", arguments.string().c_str());
    if (takes == Takes::real || takes == Takes::long_real)
        return with("", arguments.number<double>());
    if (takes == Takes::wide_integer)
        return with(conversion.letter == 'p' ? "" : "l", arguments.number<std::int64_t>());
    return with(conversion.length == "hh" ? "hh" : conversion.length.substr(0, 1),
                arguments.number<int>());
}

} // namespace

std::string print(std::string_view format, std::string_view stored) {
    Arguments arguments(format, stored);
    std::string text;
    while (!format.empty()) {
        const Conversion conversion = Conversion::next(format);
        text += conversion.before;
        if (const Takes takes = conversion.takes().value_or(Takes::nothing);
            takes != Takes::nothing)
            text += convert(conversion, takes, arguments);
        else if (conversion.letter == '%')
            text += '%';
    }
    if (text.ends_with('\n')) // A habit from printf; a message is one line.
        text.pop_back();
    return text;
}

} // namespace mpitap::store
