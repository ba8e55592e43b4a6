# Installation, and the .deb and tarball that are made from it.
set(CMAKE_INSTALL_LIBDIR lib)
include(GNUInstallDirs)

install(TARGETS autogate)

# Installs what `autogate generate WHAT` prints.
function(autogate_install_generated what name destination)
  set(file ${PROJECT_BINARY_DIR}/generated/${name})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:autogate>\" generate ${what}
                                OUTPUT_FILE \"${file}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/${destination})
endfunction()
autogate_install_generated(man autogate.1 man/man1)
autogate_install_generated(bash autogate bash-completion/completions)
autogate_install_generated(fish autogate.fish fish/vendor_completions.d)
# zsh on Debian looks in one of these under /usr, and in the other under /usr/local.
autogate_install_generated(zsh _autogate zsh/vendor-completions)
autogate_install_generated(zsh _autogate zsh/site-functions)

install(FILES packaging/autogate.service DESTINATION lib/systemd/system)
install(FILES config/data/settings.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/autogate)
install(DIRECTORY docs TYPE DOC)
install(FILES packaging/licences.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
# The notices that must go with the code that is linked in.
foreach(package libcjose-dev libcli11-dev libfmt-dev libhiredis-dev libjansson-dev libpg-query-dev
                libre2-dev libspdlog-dev libtomlplusplus-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences RENAME ${package} OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The autogate authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "MCP gateway that decides every tool call")
set(CPACK_PACKAGE_DESCRIPTION
    "It sits between MCP clients and MCP servers. Safe calls run at once, destructive
ones are blocked, and the rest go to a classifier or to a person.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
