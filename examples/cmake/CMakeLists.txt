# An offloading program whose tests run with or without a GPU:
#   cmake -B build && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.18)
project(saxpy C)

find_program(GCN_INFO gcn-info REQUIRED)
find_program(GCN_RUN gcn-run REQUIRED)
execute_process(COMMAND ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} ${GCN_INFO} --cflags
                OUTPUT_VARIABLE offload_flags RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "${CMAKE_C_COMPILER} cannot offload to AMD GPUs; gcn-info says why")
endif()
separate_arguments(offload_flags UNIX_COMMAND "${offload_flags} -fopenacc")

add_executable(saxpy saxpy.c)
target_compile_options(saxpy PRIVATE ${offload_flags})
target_link_options(saxpy PRIVATE ${offload_flags})

# Only for the routines that libgomp lacks.  The solver is "gcnsolve" in the same way.
find_package(PkgConfig REQUIRED)
pkg_check_modules(SHIM REQUIRED IMPORTED_TARGET gomp-shim)
target_link_libraries(saxpy PRIVATE PkgConfig::SHIM)

enable_testing()
add_test(NAME saxpy COMMAND ${GCN_RUN} $<TARGET_FILE:saxpy>)
