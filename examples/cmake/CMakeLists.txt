cmake_minimum_required(VERSION 3.18)
project(scales C)

set(OPWEAVE_REGISTRY ops.yaml)
set(OPWEAVE_OPS kthvalue)
set(OPWEAVE_DTYPES bfloat16 float8_e8m0fnu)
set(OPWEAVE_CUDA OFF)

set(OPWEAVE_URL "${CMAKE_CURRENT_SOURCE_DIR}/../.." CACHE STRING "Opweave's git repository")
set(OPWEAVE_COMMIT origin/HEAD CACHE STRING "The commit or tag to build")
include(FetchContent)
FetchContent_Declare(opweave GIT_REPOSITORY "${OPWEAVE_URL}" GIT_TAG "${OPWEAVE_COMMIT}")
FetchContent_MakeAvailable(opweave)

add_executable(scales scales.c)
target_link_libraries(scales PRIVATE opweave::opweave)
