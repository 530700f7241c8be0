# zig as the compiler, and the libraries for macOS, as packaging/cross leaves them in CROSS_FOLDER.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR ${CROSS_PROCESSOR})
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CROSS_FOLDER CROSS_PROCESSOR)
set(CMAKE_C_COMPILER ${CROSS_FOLDER}/root/zig/cc)
set(CMAKE_CXX_COMPILER ${CROSS_FOLDER}/root/zig/c++)
set(CMAKE_AR llvm-ar CACHE STRING "")
set(CMAKE_RANLIB llvm-ranlib CACHE STRING "")
set(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool CACHE STRING "")

set(root ${CROSS_FOLDER}/root)
set(CMAKE_FIND_ROOT_PATH ${root})
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu) # Where Debian's Boost keeps its CMake files.
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(sought LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${sought} ONLY)
endforeach()
set(ENV{PKG_CONFIG_LIBDIR} ${root}/lib/pkgconfig)

# The linker signs the program, so nothing may strip it or change its paths afterwards.
set(CMAKE_SKIP_RPATH ON)
set(CMAKE_EXE_LINKER_FLAGS_INIT
    "-s -L${root}/lib -Wl,-dead_strip -Wl,-rpath,@executable_path/../lib/truestatus")
