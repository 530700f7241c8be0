truestatus_layer(kinds SUBFOLDERS USES decode explain)
