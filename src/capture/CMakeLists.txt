find_package(ZLIB REQUIRED GLOBAL)

truestatus_layer(capture USES dump live report LINKS ZLIB::ZLIB)
