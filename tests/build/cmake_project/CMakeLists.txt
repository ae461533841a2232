# A user's project, in C++ alone. The tests give it its registry, and Opweave's folder.
cmake_minimum_required(VERSION 3.18)
project(operators CXX)

set(OPWEAVE_REGISTRY "lists/short one.yaml")
set(OPWEAVE_CUDA OFF)
set(OPWEAVE_MESON_OPTIONS -Disa=portable)
add_subdirectory("${OPWEAVE_FOLDER}" opweave)

add_executable(operators main.cpp)
target_link_libraries(operators PRIVATE opweave::opweave)
install(TARGETS operators)
