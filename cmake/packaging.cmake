include(GNUInstallDirs)

install(TARGETS bowhead)
install(FILES proto/bowhead/v1/ledger.proto DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/bowhead/v1)
install(FILES deploy/alerts.yml deploy/dashboard.json DESTINATION ${CMAKE_INSTALL_DATADIR}/bowhead)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR}
        PATTERN __pycache__ EXCLUDE PATTERN .gitignore EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Bowhead authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Validator node for DAG consensus of the Mysticeti family")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "A committee of validators turns transactions into one ordered, durable ledger.")
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_STRIP_FILES ON)
include(CPack)
