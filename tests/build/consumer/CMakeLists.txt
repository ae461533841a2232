# A user's project. The tests give it main.cpp as a copy of main.c.
cmake_minimum_required(VERSION 3.18)
project(consumer C CXX)

find_package(opweave ${WANTED_VERSION} REQUIRED COMPONENTS ${WANTED_PARTS})
find_package(opweave REQUIRED) # again, as another part of a project might
foreach(kind opweave shared static)
  foreach(language c cpp)
    add_executable(${kind}_${language} main.${language})
    target_link_libraries(${kind}_${language} PRIVATE opweave::${kind})
  endforeach()
endforeach()
