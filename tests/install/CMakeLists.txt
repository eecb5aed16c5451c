# Another project, which uses an installed pairtile. scripts/check_install.sh builds it.
cmake_minimum_required(VERSION 3.22)
project(client C)
find_package(pairtile 1 REQUIRED)
add_executable(client client.c)
target_link_libraries(client PRIVATE pairtile::pairtile)
