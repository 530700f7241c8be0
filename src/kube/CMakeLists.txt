find_package(CURL 7.85 REQUIRED GLOBAL)
find_package(OpenSSL REQUIRED GLOBAL)

truestatus_layer(kube USES decode LINKS CURL::libcurl OpenSSL::Crypto)
