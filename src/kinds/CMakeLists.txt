find_library(CCTZ cctz REQUIRED)
truestatus_layer(kinds SUBFOLDERS USES decode explain LINKS ${CCTZ})

# The list that custom/catalog.cpp includes.
file(GLOB shipped CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/deploy/chart/kinds/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shipped})
set(entries "")
foreach(path IN LISTS shipped)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND entries "{\"${name}\", R\"shipped(${text})shipped\"},\n")
endforeach()
file(CONFIGURE OUTPUT shipped_kinds.inc CONTENT "@entries@" @ONLY)
target_include_directories(truestatus_kinds PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
