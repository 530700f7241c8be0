find_package(CLI11 REQUIRED GLOBAL)

file(GLOB layers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src
     ${PROJECT_SOURCE_DIR}/src/*/CMakeLists.txt)
list(TRANSFORM layers REPLACE "/.*" "")
list(REMOVE_ITEM layers cli)
truestatus_layer(cli USES ${layers} LINKS CLI11::CLI11)

# A verb registers itself, so nothing refers to it, and a linker would leave it in a library.
file(GLOB verbs CONFIGURE_DEPENDS verbs/*.cpp)
if(APPLE)
  list(FILTER verbs EXCLUDE REGEX "/node\\.cpp$")
endif()
add_executable(truestatus main.cpp ${verbs})
target_link_libraries(truestatus PRIVATE truestatus_cli)
set_target_properties(truestatus PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

install(CODE "set(PROGRAM \"$<TARGET_FILE:truestatus>\")")
install(SCRIPT ${PROJECT_SOURCE_DIR}/packaging/install.cmake)
