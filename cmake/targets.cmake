# The libraries' headers that nearly every source reads.
set(GRITE_USUAL_HEADERS <algorithm> <chrono> <filesystem> <functional> <map> <mutex> <optional> <set> <span> <thread>
                        <unordered_map> <variant> <fmt/format.h> <nlohmann/json.hpp>)

# grite_library(FOLDER [NAME name] [PUBLIC libs...] [PRIVATE libs...])
# Makes the sources of FOLDER into the static library grite_<NAME>, by default grite_<FOLDER>. A main.cpp is left out.
function(grite_library folder)
  cmake_parse_arguments(ARG "" "NAME" "PUBLIC;PRIVATE" ${ARGN})
  if(NOT ARG_NAME)
    set(ARG_NAME ${folder})
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(grite_${ARG_NAME} STATIC ${sources})
  target_include_directories(grite_${ARG_NAME} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(grite_${ARG_NAME} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  if(ARG_NAME STREQUAL "base")
    target_precompile_headers(grite_base PRIVATE ${GRITE_USUAL_HEADERS})
  else()
    target_precompile_headers(grite_${ARG_NAME} REUSE_FROM grite_base)
  endif()
endfunction()

# grite_extension(PROGRAM MAIN LIBRARY)
# A program that `grite` finds beside itself, and runs for the commands that kExtensions gives it.
function(grite_extension program main library)
  add_executable(${program} ${main})
  target_link_libraries(${program} PRIVATE ${library})
  install(TARGETS ${program} DESTINATION libexec/grite)
  set_property(GLOBAL APPEND PROPERTY GRITE_EXTENSIONS ${program})
endfunction()

# grite_embed(TARGET NAME FILE...)
# Lets TARGET's sources `#include "NAME.inc"`, which is the files' text as one string literal. JavaScript modules
# become one module, so list each after those that it imports, and keep an import on one line.
function(grite_embed target name)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE files)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  set(text "")
  foreach(file ${files})
    file(READ ${file} part)
    if(file MATCHES "\\.js$")
      string(REGEX REPLACE "\nimport [^\n]*" "" part "\n${part}")
    endif()
    string(APPEND text "${part}")
  endforeach()
  # Written while configuring, so that clang-tidy finds it without a build.
  file(WRITE ${folder}/${name}.new "R\"embedded(${text})embedded\"\n")
  file(COPY_FILE ${folder}/${name}.new ${folder}/${name}.inc ONLY_IF_DIFFERENT)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
