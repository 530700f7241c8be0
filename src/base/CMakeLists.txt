find_package(Boost 1.81 REQUIRED CONFIG GLOBAL)
find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)
find_package(tl-expected REQUIRED GLOBAL)
find_package(Threads REQUIRED GLOBAL)

truestatus_layer(base LINKS fmt::fmt nlohmann_json::nlohmann_json tl::expected Threads::Threads)
target_compile_definitions(truestatus_base PUBLIC TRUESTATUS_VERSION="${PROJECT_VERSION}")
target_link_libraries(truestatus_base PRIVATE Boost::headers)
