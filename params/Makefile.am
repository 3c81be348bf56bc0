noinst_LTLIBRARIES += libparams.la
libparams_la_SOURCES = \
    params/file.cpp \
    params/parse.cpp params/parse.hpp \
    params/registry.cpp params/registry.hpp \
    params/sources.cpp params/sources.hpp \
    params/words.cpp params/words.hpp
libparams_la_LIBADD = $(YAML_LIBS)
