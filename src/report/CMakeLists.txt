find_package(Boost 1.81 REQUIRED CONFIG GLOBAL)

truestatus_layer(report USES verify LINKS Boost::headers)

# The list that embedded.cpp includes.
file(GLOB embedded CONFIGURE_DEPENDS page.css page.js ${PROJECT_SOURCE_DIR}/docs/rules/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded})
set(entries "")
foreach(path IN LISTS embedded)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(CONFIGURE OUTPUT embedded_files.inc CONTENT "@entries@" @ONLY)
target_include_directories(truestatus_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
