# A project that asks for oxpp.
cmake_minimum_required(VERSION 3.20)
project(oxpp_user LANGUAGES C)
find_package(oxpp REQUIRED)
add_executable(release ../release.c)
target_link_libraries(release PRIVATE oxpp::oxpp)
