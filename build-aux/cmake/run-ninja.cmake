# cmake -Dninja=PROGRAM -Dfolder=BUILD -P run-ninja.cmake builds what Meson has set up.
set(ENV{NINJA} "${ninja}") # Meson looks for it again after an edit to the registry
unset(ENV{MAKEFLAGS}) # Make does not share its jobs with a plain command

set(jobs "")
if("$ENV{CMAKE_BUILD_PARALLEL_LEVEL}" MATCHES "^[0-9]+$")
  set(jobs -j "$ENV{CMAKE_BUILD_PARALLEL_LEVEL}")
endif()
execute_process(COMMAND "${ninja}" -C "${folder}" ${jobs} RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "Opweave was not built: the cause is above.")
endif()
