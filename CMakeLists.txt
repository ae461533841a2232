# Opweave for a CMake project, by FetchContent or add_subdirectory: see docs/building.md.
#
# Meson does the build, so that there is only one. This file gives it the project's compiler and
# choices, and defines the target opweave::opweave.
cmake_minimum_required(VERSION 3.18...3.25)
project(opweave LANGUAGES C)

include(GNUInstallDirs)
include(build-aux/cmake/run-meson.cmake)

# Before CMake 3.21, to make a cache entry would drop the variable that the project has set.
function(_opweave_setting name default purpose)
  if(NOT DEFINED ${name})
    set(${name} "${default}" CACHE STRING "${purpose}")
  endif()
endfunction()

_opweave_setting(OPWEAVE_REGISTRY "" "The registry to build, in place of Opweave's ops.yaml")
_opweave_setting(OPWEAVE_OPS "" "Build only these operators")
_opweave_setting(OPWEAVE_DTYPES "" "Build only these dtypes and groups")
_opweave_setting(OPWEAVE_SELECTION "" "Build only the cells in this file, such as a trace")
_opweave_setting(OPWEAVE_CUDA AUTO "Build the CUDA backend: ON, OFF, or AUTO for where nvcc is")
_opweave_setting(OPWEAVE_MESON_OPTIONS "" "More options for Meson, such as -Disa=all")
option(OPWEAVE_FETCH_TOOLS "Install missing build tools with pip, into the build folder" ON)
option(OPWEAVE_INSTALL "Install Opweave with the project" ON)

set(meson_build "${CMAKE_CURRENT_BINARY_DIR}/meson")
if(BUILD_SHARED_LIBS)
  set(kind shared)
else()
  set(kind static)
endif()

_opweave_find_tools(python ninja meson)
_opweave_set_up("${meson_build}" ${kind} "${python}" "${ninja}" "${meson}")
include("${meson_build}/build-aux/cmake/opweave-uninstalled.cmake")

add_library(opweave::opweave ${opweave_type} IMPORTED GLOBAL)
set_target_properties(opweave::opweave PROPERTIES
  IMPORTED_LOCATION "${meson_build}/${opweave_file}"
  INTERFACE_INCLUDE_DIRECTORIES
    "${CMAKE_CURRENT_SOURCE_DIR}/runtime/include;${meson_build}/generated")
if(BUILD_SHARED_LIBS)
  set_target_properties(opweave::opweave PROPERTIES IMPORTED_SONAME "${opweave_soname}")
else()
  if(opweave_static_modules)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(opweave_needs REQUIRED ${opweave_static_modules})
  endif()
  target_link_libraries(opweave::opweave INTERFACE
    ${opweave_needs_LINK_LIBRARIES} ${opweave_static_libraries})
endif()
add_library(opweave::${kind} ALIAS opweave::opweave)

# Ninja runs in every build, since only it knows what is stale. What it leaves alone keeps its time.
list(TRANSFORM opweave_headers PREPEND "${meson_build}/generated/")
add_custom_target(opweave-build ALL
  COMMAND "${CMAKE_COMMAND}" "-Dninja=${ninja}" "-Dfolder=${meson_build}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/build-aux/cmake/run-ninja.cmake"
  BYPRODUCTS "${meson_build}/${opweave_file}" ${opweave_headers}
  COMMENT "Building Opweave"
  USES_TERMINAL VERBATIM)
add_dependencies(opweave::opweave opweave-build)

if(OPWEAVE_INSTALL)
  _opweave_install("${meson_build}" "${meson}")
endif()
