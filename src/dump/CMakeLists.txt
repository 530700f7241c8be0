find_package(ZLIB REQUIRED GLOBAL)
# The shared libarchive would load libxml2 and ICU at every start, for formats that we do not read.
find_library(ARCHIVE_LIBRARY libarchive.a REQUIRED)

truestatus_layer(dump USES kinds LINKS ${ARCHIVE_LIBRARY} lzma zstd bz2 ZLIB::ZLIB
                                       $<IF:$<PLATFORM_ID:Darwin>,iconv,nettle>)
target_link_libraries(truestatus_dump PRIVATE Boost::headers)
