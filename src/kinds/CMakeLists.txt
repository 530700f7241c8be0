find_library(CCTZ cctz REQUIRED)
truestatus_layer(kinds SUBFOLDERS USES decode explain LINKS ${CCTZ})
