find_package(LibArchive REQUIRED GLOBAL)
find_package(ZLIB REQUIRED GLOBAL)

truestatus_layer(dump USES decode LINKS LibArchive::LibArchive ZLIB::ZLIB)
