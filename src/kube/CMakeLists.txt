find_package(CURL REQUIRED GLOBAL)
find_package(OpenSSL REQUIRED GLOBAL)

truestatus_layer(kube USES decode LINKS CURL::libcurl OpenSSL::Crypto)
