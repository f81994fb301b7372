# What is installed besides the programs, and the Debian package. The programs find each other by relative
# paths, so bin and libexec/grite are fixed, and an installed tree can be moved.

# The build folder has the same layout, so that `git grite` and its --help work with only bin on the PATH.
set(man_folder ${PROJECT_BINARY_DIR}/share/man/man1)
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${man_folder})
file(CREATE_LINK grite ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/git-grite SYMBOLIC)
install(PROGRAMS ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/git-grite DESTINATION bin)

get_property(extensions GLOBAL PROPERTY GRITE_EXTENSIONS)
add_custom_command(OUTPUT ${man_folder}/grite.1
                   COMMAND grite help --man > grite.1.new
                   COMMAND ${CMAKE_COMMAND} -E rename grite.1.new grite.1
                   WORKING_DIRECTORY ${man_folder}
                   DEPENDS grite grite-core ${extensions})
add_custom_target(manual ALL DEPENDS ${man_folder}/grite.1)
file(CONFIGURE OUTPUT ${man_folder}/git-grite.1 CONTENT ".so man1/grite.1\n")
install(FILES ${man_folder}/grite.1 ${man_folder}/git-grite.1 DESTINATION share/man/man1)

# Each shell loads a completion by the name of the command.
set(shells grite/commands/shells)
foreach(name grite git-grite)
  install(FILES ${shells}/grite.bash DESTINATION share/bash-completion/completions RENAME ${name})
  install(FILES ${shells}/grite.zsh DESTINATION share/zsh/site-functions RENAME _${name})
endforeach()
install(FILES ${shells}/grite.fish DESTINATION share/fish/vendor_completions.d)
# fish 3.6.0 does not load git-grite.fish for `git grite`, so the script is also read at start-up.
install(FILES ${shells}/grite.fish DESTINATION share/fish/vendor_conf.d)

install(FILES README.md DESTINATION share/doc/grite)
install(DIRECTORY docs examples DESTINATION share/doc/grite)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "grite <grite@example.invalid>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "share a backlog among coding agents through git")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Tasks and claims are signed, append-only events in git refs. When agents ask
for a task at once, exactly one hears yes. grite also mines its log for wasted
work, and verifies and repairs CUDA kernels, with or without a GPU.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION vcs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# `kernel verify` compiles each kernel that it runs on the CPU.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "git (>= 1:2.32), g++ (>= 4:12) | clang (>= 1:14)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, man-db")
# Else the folders of the package would follow the builder's umask.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_layout.cmake)
include(CPack)
