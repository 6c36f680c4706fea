# What an installation holds beside the programs, and the .deb and .tar.xz made from it.

list(TRANSFORM layers PREPEND lockstep- OUTPUT_VARIABLE layer_targets)
add_custom_target(product)
add_dependencies(product
  lockstep-driver lockstep-compiler lockstep-cli lockstep-debugger ${layer_targets})

install(FILES README.md LICENSE NOTICES.md DESTINATION share/doc/lockstep)
install(DIRECTORY docs examples DESTINATION share/doc/lockstep PATTERN CMakeLists.txt EXCLUDE)
install(DIRECTORY packaging/man/ DESTINATION share/man/man1)
install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions
  RENAME lockstep)
foreach(package llvm-22-dev libmd-dev libjansson-dev opencl-c-headers zlib1g-dev libzstd-dev
    libdw-dev libstdc++6)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION share/doc/lockstep/licenses
    RENAME ${package} OPTIONAL)
endforeach()
install(SCRIPT packaging/register.cmake)

set(CPACK_GENERATOR DEB TXZ)
set(CPACK_PACKAGE_NAME lockstep)
set(CPACK_PACKAGE_FILE_NAME lockstep-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Lockstep contributors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL platform for CPUs and NVIDIA GPUs")
set(CPACK_PACKAGE_DESCRIPTION "An OpenCL driver, its kernel compiler and the lockstep command.")
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/packaging/stage.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
include(CPack)
