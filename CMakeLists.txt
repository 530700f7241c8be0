cmake_minimum_required(VERSION 3.25)
project(truestatus VERSION 0.2.0 LANGUAGES CXX)

option(TRUESTATUS_TESTS "Build the unit tests" OFF)
option(TRUESTATUS_FUZZERS "Build the fuzzers" OFF)
option(TRUESTATUS_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # So that bytes compare, and numbers round, as they do on amd64.
  add_compile_options(-fsigned-char -ffp-contract=off)
endif()
if(TRUESTATUS_WERROR)
  add_compile_options(-Werror)
endif()

if(TRUESTATUS_TESTS)
  enable_testing()
endif()

include(cmake/Layers.cmake)
truestatus_add_layers()
if(TRUESTATUS_FUZZERS)
  add_subdirectory(fuzz)
endif()
