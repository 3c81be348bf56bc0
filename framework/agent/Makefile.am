# What launchers run on each host, to bring mpitap to ranks that get no environment.
loaded_libraries += exec_agent.la
exec_agent_la_SOURCES = framework/agent/exec_agent.cpp framework/agent/handover.hpp
exec_agent_la_LIBADD = libbackfill.la
exec_agent_la_LDFLAGS = $(plugin_ldflags)

helper_programs = mpitap-task-prolog
noinst_PROGRAMS += $(helper_programs)
mpitap_task_prolog_SOURCES = framework/agent/task_prolog.cpp framework/agent/handover.hpp
mpitap_task_prolog_LDADD = libbackfill.la
