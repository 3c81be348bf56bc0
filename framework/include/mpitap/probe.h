/**
 * @file
 * Probes for libraries and runtimes, in C and C++. This header is all that they need: nothing is
 * linked, and without mpitap in the process a probe stays off. docs/probes.md is the guide.
 *
 * Declare each probe at file scope, in a header if several files use it. `group` and `name` are
 * identifiers; the rest are string literals.
 */
#ifndef MPITAP_PROBE_H
#define MPITAP_PROBE_H

/* The values of MPITAP_PROBES, which chooses the mode for a translation unit. */
#define MPITAP_OUT 1     /**< No code and no data. */
#define MPITAP_FLAG 2    /**< A load and a branch. */
#define MPITAP_PATCHED 3 /**< A no-op while off; as MPITAP_FLAG where code cannot be patched. */
#define MPITAP_ALWAYS 4  /**< No test: the arguments are always evaluated. */

#ifndef MPITAP_PROBES
/** The mode. To choose another, define it before this header. */
#define MPITAP_PROBES MPITAP_PATCHED
#endif
#if MPITAP_PROBES < MPITAP_OUT || MPITAP_PROBES > MPITAP_ALWAYS
#error "MPITAP_PROBES must be MPITAP_OUT, MPITAP_FLAG, MPITAP_PATCHED or MPITAP_ALWAYS"
#endif

/* Each macro pastes or quotes `group` and `name` itself, so that they are never expanded. */

/** A total, which MPITAP_COUNT(group, name, amount) adds to. */
#define MPITAP_DECLARE_COUNTER(group, name, unit, description)                                     \
    MPITAP_DECLARE_(mpitap_counter_##group##_0_##name,                                             \
                    "counter\0" #group "\0" #name "\0" unit "\0" description "\0")
/** Adds the last argument to a counter. */
#define MPITAP_COUNT(group, name, ...)                                                             \
    MPITAP_HIT_(mpitap_counter_##group##_0_##name, add, __VA_ARGS__)

/** One value for the whole process, with its high-water mark. */
#define MPITAP_DECLARE_LEVEL(group, name, unit, description)                                       \
    MPITAP_DECLARE_(mpitap_level_##group##_0_##name,                                               \
                    "level\0" #group "\0" #name "\0" unit "\0" description "\0")
/** Gives a level the last argument as its value. */
#define MPITAP_SET(group, name, ...) MPITAP_HIT_(mpitap_level_##group##_0_##name, set, __VA_ARGS__)
/** Changes a level by the last argument, which may be negative. */
#define MPITAP_ADJUST(group, name, ...)                                                            \
    MPITAP_HIT_(mpitap_level_##group##_0_##name, add, __VA_ARGS__)

/** Time from MPITAP_BEGIN to MPITAP_END on one thread, or from MPITAP_SCOPE to its block's end. */
#define MPITAP_DECLARE_REGION(group, name, description)                                            \
    MPITAP_DECLARE_(mpitap_region_##group##_0_##name,                                              \
                    "region\0" #group "\0" #name "\0seconds\0" description "\0");                  \
    MPITAP_INLINE_ void mpitap_leave_##group##_0_##name(const char* mpitap_scope) {                \
        (void)mpitap_scope;                                                                        \
        MPITAP_HIT_(mpitap_region_##group##_0_##name, add, -1);                                    \
    }                                                                                              \
    struct mpitap_semicolon
/** Enters a region. */
#define MPITAP_BEGIN(group, name) MPITAP_HIT_(mpitap_region_##group##_0_##name, add, 1)
/** Leaves a region, on the thread that entered it. */
#define MPITAP_END(group, name) MPITAP_HIT_(mpitap_region_##group##_0_##name, add, -1)
/** Enters a region, and leaves it where the enclosing block ends. */
#define MPITAP_SCOPE(group, name)                                                                  \
    __attribute__((cleanup(mpitap_leave_##group##_0_##name), unused))                              \
    const char mpitap_scope_##group##_0_##name = 0;                                                \
    MPITAP_HIT_(mpitap_region_##group##_0_##name, add, 1)

/** MPITAP_EVENT(group, name, arguments...) stores what printf would take after `format`. */
#define MPITAP_DECLARE_EVENT(group, name, unit, description, format)                               \
    __attribute__((unused)) static const char mpitap_event_##group##_0_##name##_format[] =         \
        format "%d";                                                                               \
    MPITAP_DECLARE_(mpitap_event_##group##_0_##name,                                               \
                    "event\0" #group "\0" #name "\0" unit "\0" description "\0" format)
/** Records an event. Its name and the arguments of its format follow `group`. */
#define MPITAP_EVENT(group, ...) MPITAP_PRINT_(mpitap_event_##group##_0_##__VA_ARGS__, 0)

/** @cond MECHANISM */
/* The rest is the mechanism. */

/** In the section mpitap_probes. Binaries outlive releases, so its layout never changes. */
struct __attribute__((aligned(64))) mpitap_probe {
    /** Null while the probe is off. */
    void (*add)(const struct mpitap_probe*, __INT64_TYPE__);
    void (*set)(const struct mpitap_probe*, __INT64_TYPE__);
    void (*print)(const struct mpitap_probe*, ...);
    /** Kind, group, name, unit, description and format, each ending in NUL. */
    const char* text;
    __SIZE_TYPE__ slot; /**< For mpitap's own use. */
};

#ifdef __cplusplus
#define MPITAP_CAST_(type, value) static_cast<type>(value)
#define MPITAP_REINTERPRET_(type, value) reinterpret_cast<type>(value)
#define MPITAP_NULL_ nullptr
#else
#define MPITAP_CAST_(type, value) ((type)(value))
#define MPITAP_REINTERPRET_(type, value) ((type)(value))
#define MPITAP_NULL_ 0
#endif
#define MPITAP_HIDDEN_ __attribute__((weak, visibility("hidden")))
/* Never emitted, and unlike a static function it may be called from an inline one. */
#define MPITAP_INLINE_ extern __inline__ __attribute__((gnu_inline, always_inline))

extern int mpitap_check_format(const char* format, ...) __attribute__((format(printf, 1, 2)));

/* A last argument of 0 lets an event have none of its own. GCC checks no format within sizeof. */
#define MPITAP_PRINT_(probe, ...)                                                                  \
    do {                                                                                           \
        if (0)                                                                                     \
            mpitap_check_format(probe##_format, __VA_ARGS__);                                      \
        MPITAP_CALL_(probe, print, __VA_ARGS__);                                                   \
    } while (0)
#define MPITAP_HIT_(probe, action, ...)                                                            \
    do {                                                                                           \
        MPITAP_CALL_(probe, action, __VA_ARGS__);                                                  \
    } while (0)

#if MPITAP_PROBES == MPITAP_OUT

#define MPITAP_DECLARE_(probe, text) extern struct mpitap_probe probe
#define MPITAP_CALL_(probe, action, ...) (void)sizeof(((probe).action(&(probe), __VA_ARGS__), 0))

#else

#include <dlfcn.h>

/* Weak, so that the files of one binary share a probe. */
/* NOLINTBEGIN(misc-definitions-in-headers) */
#define MPITAP_DECLARE_(probe, text)                                                               \
    __attribute__((section("mpitap_probe_texts"), used)) static const char probe##_text[] = text;  \
    extern MPITAP_HIDDEN_ struct mpitap_probe probe MPITAP_SYMBOL_(probe);                         \
    __attribute__((section("mpitap_probes"), used)) struct mpitap_probe probe = {MPITAP_HOOKS_,    \
                                                                                 probe##_text, 0}; \
    MPITAP_INLINE_ int probe##_is_on(void) {                                                       \
        MPITAP_TEST_(probe);                                                                       \
    }                                                                                              \
    struct mpitap_semicolon
/* NOLINTEND(misc-definitions-in-headers) */
#define MPITAP_CALL_(probe, action, ...)                                                           \
    if (__builtin_expect(probe##_is_on(), MPITAP_PROBES == MPITAP_ALWAYS))                         \
    (probe).action(&(probe), __VA_ARGS__)

#if MPITAP_PROBES == MPITAP_ALWAYS

static __inline__ void mpitap_ignore(const struct mpitap_probe* probe, __INT64_TYPE__ value) {
    (void)probe;
    (void)value;
}
static __inline__ void mpitap_ignore_all(const struct mpitap_probe* probe, ...) {
    (void)probe;
}
#define MPITAP_HOOKS_ mpitap_ignore, mpitap_ignore, mpitap_ignore_all
/* Apart from the same probe in a file of another mode, whose hooks may be null. */
#define MPITAP_SYMBOL_(probe) __asm__(#probe "_always")
#define MPITAP_TEST_(probe) return 1

#else

#define MPITAP_HOOKS_ MPITAP_NULL_, MPITAP_NULL_, MPITAP_NULL_
#define MPITAP_SYMBOL_(probe)

#if MPITAP_PROBES == MPITAP_PATCHED && defined(__x86_64__) && defined(__LP64__) &&                 \
    !defined(__code_model_large__)
/* A five-byte jump to the flag test, and its entry in the table of sites. The entry belongs to
 * its code's section and group, so that the linker keeps or drops the two together. */
#define MPITAP_TEST_(probe)                                                                        \
    __asm__ goto(".Lmpitap%=: .byte 0xe9\n"                                                        \
                 ".long %l[test] - . - 4\n"                                                        \
                 ".pushsection mpitap_probe_sites, \"ao?\", @progbits, .Lmpitap%=\n"               \
                 ".balign 4\n"                                                                     \
                 ".long .Lmpitap%= - ., %c0 - .\n"                                                 \
                 ".popsection"                                                                     \
                 :                                                                                 \
                 : "i"(&(probe))                                                                   \
                 : "cc"                                                                            \
                 : test);                                                                          \
    return 0;                                                                                      \
    test:                                                                                          \
    MPITAP_COLD_LABEL_;                                                                            \
    return (probe).add != MPITAP_NULL_
#ifdef __clang__
#define MPITAP_COLD_LABEL_
#else
#define MPITAP_COLD_LABEL_ __attribute__((cold))
#endif
#else
#define MPITAP_TEST_(probe) return (probe).add != MPITAP_NULL_
#endif

#endif

#ifdef __cplusplus
extern "C" {
#endif

/** Each is an offset from itself. */
struct mpitap_probe_site {
    int code, probe;
};

/* The linker defines these for each binary. */
extern MPITAP_HIDDEN_ struct mpitap_probe mpitap_probes_begin[] __asm__("__start_mpitap_probes");
extern MPITAP_HIDDEN_ struct mpitap_probe mpitap_probes_end[] __asm__("__stop_mpitap_probes");
extern MPITAP_HIDDEN_ const struct mpitap_probe_site
    mpitap_sites_begin[] __asm__("__start_mpitap_probe_sites");
extern MPITAP_HIDDEN_ const struct mpitap_probe_site
    mpitap_sites_end[] __asm__("__stop_mpitap_probe_sites");
extern MPITAP_HIDDEN_ int mpitap_probes_started;
int mpitap_probes_started = 0; /* NOLINT(misc-definitions-in-headers): it is weak. */

/* Under a name of our own, so that <sys/mman.h> adds no names to the including file. */
extern int mpitap_mprotect(__UINTPTR_TYPE__ start, __SIZE_TYPE__ size,
                           int access) __asm__("mprotect");

static __inline__ __UINTPTR_TYPE__ mpitap_target_of(const int* offset) {
    return MPITAP_REINTERPRET_(__UINTPTR_TYPE__, offset) + MPITAP_CAST_(__UINTPTR_TYPE__, *offset);
}

/* ThreadSanitizer takes code for memory that nothing writes. */
__attribute__((no_sanitize("thread"))) static void mpitap_make_no_op(volatile unsigned char* code) {
    if (code[0] != 0xe9) /* A debugger has a breakpoint here. */
        return;
    /* By way of `test $..., %eax`, so that it is a harmless instruction at every step. */
    code[0] = 0xa9;
    code[1] = 0x1f;
    code[2] = 0x44;
    code[3] = 0;
    code[4] = 0;
    code[0] = 0x0f;
}

/** Turns the sites of probes that are off into no-ops, for as long as the system allows it. */
static __inline__ void mpitap_patch_sites(void) {
    enum { page = 4096, length = 5, read_execute = 5, read_write_execute = 7 };
    __UINTPTR_TYPE__ open = 0, size = 0;
    const struct mpitap_probe_site* site;
    for (site = mpitap_sites_begin; site != mpitap_sites_end; ++site) {
        const __UINTPTR_TYPE__ code = mpitap_target_of(&site->code);
        if (MPITAP_REINTERPRET_(const struct mpitap_probe*, mpitap_target_of(&site->probe))->add)
            continue;
        if (code < open || code + length > open + size) {
            if (size != 0)
                mpitap_mprotect(open, size, read_execute);
            open = code / page * page;
            size = (code + length - open + page - 1) / page * page;
            if (mpitap_mprotect(open, size, read_write_execute) != 0)
                return;
        }
        mpitap_make_no_op(MPITAP_REINTERPRET_(unsigned char*, code));
    }
    if (size != 0)
        mpitap_mprotect(open, size, read_execute);
}

/** Once for each binary, before its ordinary constructors. */
__attribute__((constructor(101))) static void mpitap_start_probes(void) {
    void (*attach)(struct mpitap_probe*, struct mpitap_probe*);
    void* symbol;
    if (mpitap_probes_started++ != 0 || !mpitap_probes_begin)
        return;
    symbol = dlsym(MPITAP_NULL_, "mpitap_attach_probes");
    __builtin_memcpy(&attach, &symbol, sizeof symbol);
    if (symbol)
        attach(mpitap_probes_begin, mpitap_probes_end);
    else
        dlerror(); /* The program must not find our failure there. */
    mpitap_patch_sites();
}

#ifdef __cplusplus
}
#endif

#endif
/** @endcond */
#endif
