truestatus_layer(model USES base)
target_link_libraries(truestatus_model PRIVATE Boost::headers)
# Every layer reaches the kinds through model::Registry, which kinds/ defines. The layers between
# the two are thus a cycle for the linker, which may have to go round it once for each.
target_link_libraries(truestatus_model INTERFACE $<LINK_ONLY:truestatus_kinds>)
set_target_properties(truestatus_model PROPERTIES LINK_INTERFACE_MULTIPLICITY 7)
