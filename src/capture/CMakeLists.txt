find_package(ZLIB REQUIRED GLOBAL)

truestatus_layer(capture USES live LINKS ZLIB::ZLIB)
