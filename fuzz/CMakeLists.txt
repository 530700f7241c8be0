# A project of its own, since libFuzzer needs clang. fuzz/run configures it.
cmake_minimum_required(VERSION 3.25)
project(truestatus_fuzz VERSION 0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
                    -gline-tables-only -D_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer,address,undefined)

include(../cmake/Layers.cmake)
include_directories(../src ../tests/unit)
foreach(layer base model decode status verify report explain kinds dump)
  add_subdirectory(../src/${layer} ${layer})
endforeach()

file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(fuzzer IN LISTS fuzzers)
  cmake_path(GET fuzzer STEM name)
  add_executable(${name} ${fuzzer})
  target_link_libraries(${name} PRIVATE truestatus_dump)
endforeach()
