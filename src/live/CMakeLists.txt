truestatus_layer(live USES kinds kube LINKS Boost::headers)

# The property test starts from a saved cluster.
if(TARGET live_test)
  target_link_libraries(live_test PRIVATE truestatus_dump truestatus_report)
endif()
