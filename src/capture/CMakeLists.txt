find_package(ZLIB REQUIRED GLOBAL)

truestatus_layer(capture USES live report LINKS ZLIB::ZLIB)
