find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED GLOBAL)

truestatus_layer(kube USES decode LINKS OpenSSL::Crypto ${CMAKE_DL_LIBS})
# Only its headers: libcurl.cpp loads the library.
target_include_directories(truestatus_kube SYSTEM PUBLIC ${CURL_INCLUDE_DIRS})
