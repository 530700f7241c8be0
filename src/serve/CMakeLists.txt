find_package(OpenSSL REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)

truestatus_layer(serve USES verify LINKS PkgConfig::httplib PkgConfig::prometheus OpenSSL::SSL)
