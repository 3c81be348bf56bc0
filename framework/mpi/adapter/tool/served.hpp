// What MPI_T's functions do when they also serve mpitap's variables. Each takes the definition that
// it stands in for, and is called with tool::mutex held, once the program has started MPI_T.
#pragma once

#include "framework/mpi/adapter/library.hpp"

namespace mpitap::mpi::tool::served {

using Session = MPI_T_pvar_session;
using Handle = MPI_T_pvar_handle;

int pvar_get_num(decltype(MPI_T_pvar_get_num) next, int* count);
int pvar_get_info(decltype(MPI_T_pvar_get_info) next, int index, char* name, int* name_length,
                  int* verbosity, int* variable_class, MPI_Datatype* datatype,
                  MPI_T_enum* enumeration, char* description, int* description_length, int* binding,
                  int* read_only, int* continuous, int* atomic);
int pvar_get_index(decltype(MPI_T_pvar_get_index) next, const char* name, int variable_class,
                   int* index);

int pvar_handle_alloc(decltype(MPI_T_pvar_handle_alloc) next, Session session, int index,
                      void* object, Handle* handle, int* count);
int pvar_handle_free(decltype(MPI_T_pvar_handle_free) next, Session session, Handle* handle);
int pvar_session_free(decltype(MPI_T_pvar_session_free) next, Session* session);
int pvar_start(decltype(MPI_T_pvar_start) next, Session session, Handle handle);
int pvar_stop(decltype(MPI_T_pvar_stop) next, Session session, Handle handle);
int pvar_reset(decltype(MPI_T_pvar_reset) next, Session session, Handle handle);
int pvar_read(decltype(MPI_T_pvar_read) next, Session session, Handle handle, void* buffer);
int pvar_readreset(decltype(MPI_T_pvar_readreset) next, Session session, Handle handle,
                   void* buffer);
int pvar_write(decltype(MPI_T_pvar_write) next, Session session, Handle handle, const void* buffer);

int category_get_num(decltype(MPI_T_category_get_num) next, int* count);
int category_get_info(decltype(MPI_T_category_get_info) next, int index, char* name,
                      int* name_length, char* description, int* description_length, int* controls,
                      int* variables, int* categories);
int category_get_index(decltype(MPI_T_category_get_index) next, const char* name, int* index);
int category_get_pvars(decltype(MPI_T_category_get_pvars) next, int index, int length,
                       int* indices);
int category_get_categories(decltype(MPI_T_category_get_categories) next, int index, int length,
                            int* indices);
/// For control variables and events, of which we have none.
int category_get_others(int (*next)(int, int, int*), int index, int length, int* indices);
int category_get_num_events(int (*next)(int, int*), int index, int* count);
int category_changed(decltype(MPI_T_category_changed) next, int* stamp);

} // namespace mpitap::mpi::tool::served
