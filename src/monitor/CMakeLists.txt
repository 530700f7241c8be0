truestatus_layer(monitor USES live repair report serve)

# The property test starts from a saved cluster.
if(TARGET monitor_test)
  target_link_libraries(monitor_test PRIVATE truestatus_dump)
endif()
