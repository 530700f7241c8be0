# Installs PROGRAM, and what it prints about itself, under CMAKE_INSTALL_PREFIX.
# `cmake --install` and packaging/package both run this. A foreign PROGRAM runs in EMULATOR.

set(root $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})

function(install_output path)
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${root}/${folder})
  message(STATUS "Installing: ${root}/${path}")
  execute_process(COMMAND ${EMULATOR} ${PROGRAM} ${ARGN} OUTPUT_FILE ${root}/${path}
                  COMMAND_ERROR_IS_FATAL ANY)
  file(CHMOD ${root}/${path} PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
endfunction()

file(INSTALL ${PROGRAM} TYPE PROGRAM DESTINATION ${CMAKE_INSTALL_PREFIX}/bin RENAME truestatus)
file(INSTALL ${CMAKE_CURRENT_LIST_DIR}/kubectl_complete-truestatus
     TYPE PROGRAM DESTINATION ${CMAKE_INSTALL_PREFIX}/bin)
file(INSTALL ${CMAKE_CURRENT_LIST_DIR}/../LICENSE
     DESTINATION ${CMAKE_INSTALL_PREFIX}/share/doc/truestatus RENAME copyright)
file(INSTALL ${CMAKE_CURRENT_LIST_DIR}/../deploy/k9s/truestatus.yaml
     DESTINATION ${CMAKE_INSTALL_PREFIX}/share/truestatus/k9s)
file(CREATE_LINK truestatus ${root}/bin/kubectl-truestatus SYMBOLIC)

# Debian's zsh looks in another folder under /usr than under any other prefix.
set(zsh_folder site-functions)
if(CMAKE_INSTALL_PREFIX STREQUAL /usr AND EXISTS /etc/debian_version)
  set(zsh_folder vendor-completions)
endif()
install_output(share/man/man1/truestatus.1 man-page)
install_output(share/bash-completion/completions/truestatus completion bash)
install_output(share/zsh/${zsh_folder}/_truestatus completion zsh)
