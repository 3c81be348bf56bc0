// Stores an event's arguments raw, by a plan that is made once from its format.
#pragma once

#include <mpitap/printed.hpp>

#include <charconv>
#include <cstdarg>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

namespace mpitap::probes {

class Arguments {
public:
    /// Throws std::invalid_argument for a format that cannot be put off.
    explicit Arguments(std::string_view format) {
        while (!format.empty()) {
            const Conversion conversion = Conversion::next(format);
            const auto takes = conversion.takes();
            if (!takes)
                throw std::invalid_argument("its format has a %" + std::string(conversion.length) +
                                            conversion.letter + " that cannot be stored");
            const bool limit_is_given = conversion.precision == ".*";
            steps_.insert(steps_.end(), (conversion.width == "*") + limit_is_given,
                          Step{Takes::integer});
            int limit = limit_is_given ? given : conversion.precision.empty() ? no_limit : 0;
            if (limit == 0)
                std::from_chars(conversion.precision.begin() + 1, conversion.precision.end(),
                                limit);
            if (takes != Takes::nothing)
                steps_.push_back({*takes, limit});
        }
        if (steps_.size() > Printed::most_arguments)
            throw std::invalid_argument("it has more than " +
                                        std::to_string(Printed::most_arguments) + " arguments");
        for (const Step& step : steps_) {
            strings_ += step.takes == Takes::string ? 1 : 0;
            number_bytes_ += Conversion::size_of(step.takes);
            only_integers_ &= step.takes == Takes::integer || step.takes == Takes::wide_integer;
        }
    }

    /// Returns how many bytes of the arguments that took.
    [[gnu::always_inline]] std::size_t store(Printed& into, std::va_list list) const {
        if (!only_integers_)
            return store_any(into, list);
        // An int is passed in the low half of a word; the next argument overwrites the other half.
        char* at = into.arguments.data();
        for (const Step& step : steps_) {
            const auto word = va_arg(list, std::int64_t);
            std::memcpy(at, &word, sizeof word);
            at += step.takes == Takes::integer ? sizeof(int) : sizeof word;
        }
        return number_bytes_;
    }

private:
    using Takes = Conversion::Takes;
    static constexpr int no_limit = -1, given = -2;
    static constexpr std::string_view cut_short = "...";
    static constexpr std::size_t least_room = 8;

    struct Step {
        Takes takes;
        int limit = no_limit; ///< For a string, which then need not end in NUL.
    };

    [[gnu::noinline]] std::size_t store_any(Printed& into, std::va_list list) const {
        char* number = into.arguments.data();
        char* string = number + number_bytes_;
        std::size_t strings_left = strings_;
        int integer = 0;
        const auto put = [&](auto value) {
            std::memcpy(number, &value, sizeof value);
            number += sizeof value;
        };
        for (const Step& step : steps_)
            if (step.takes == Takes::integer)
                put(integer = va_arg(list, int));
            else if (step.takes == Takes::wide_integer)
                put(va_arg(list, std::int64_t));
            else if (step.takes == Takes::real)
                put(va_arg(list, double));
            else if (step.takes == Takes::long_real)
                put(static_cast<double>(va_arg(list, long double)));
            else
                string = put_string(string, into.arguments.end() - --strings_left * least_room,
                                    va_arg(list, const char*),
                                    step.limit == given ? integer : step.limit);
        return static_cast<std::size_t>(string - into.arguments.data());
    }

    static char* put_string(char* at, char* end, const char* text, std::int64_t limit) {
        const auto room = static_cast<std::size_t>(end - at);
        text = text != nullptr ? text : "(null)";
        const std::size_t size = strnlen(text, std::min(room, static_cast<std::size_t>(limit)));
        std::memcpy(at, text, size);
        char* const last =
            size < room ? at + size
                        : std::copy(cut_short.begin(), cut_short.end(), end - 1 - cut_short.size());
        *last = '\0';
        return last + 1;
    }

    std::vector<Step> steps_;
    bool only_integers_ = true;
    std::size_t number_bytes_ = 0;
    std::size_t strings_ = 0;
};

} // namespace mpitap::probes
