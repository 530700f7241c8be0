find_package(Boost 1.81 REQUIRED CONFIG GLOBAL)
find_package(CURL REQUIRED GLOBAL)
find_package(OpenSSL REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)

truestatus_layer(serve USES verify
                 LINKS Boost::headers CURL::libcurl OpenSSL::SSL PkgConfig::prometheus)
