find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

truestatus_layer(node USES kube report serve)
target_include_directories(truestatus_node SYSTEM PUBLIC ${PROTOZERO_INCLUDE_DIR})
