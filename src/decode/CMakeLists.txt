find_package(simdjson REQUIRED GLOBAL)
find_library(YAML_LIBRARY yaml REQUIRED)

truestatus_layer(decode USES model LINKS simdjson::simdjson ${YAML_LIBRARY})
