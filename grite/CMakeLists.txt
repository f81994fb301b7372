# Each folder links only folders above it.
grite_library(base PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
grite_library(os PUBLIC grite_base)
grite_library(event PUBLIC grite_base PRIVATE PkgConfig::sodium simdjson::simdjson)
grite_library(state PUBLIC grite_event)
grite_library(log PUBLIC grite_event grite_os PRIVATE PkgConfig::libgit2)
grite_library(view PUBLIC grite_state PRIVATE SQLite::SQLite3 cereal::cereal)
grite_library(host PUBLIC grite_os)
grite_library(client PUBLIC grite_host)
grite_library(remote PUBLIC grite_state grite_log grite_host)
grite_library(engine PUBLIC grite_view grite_remote)
grite_library(import PUBLIC grite_engine)
grite_library(presence PUBLIC grite_engine grite_client)
grite_library(commands PUBLIC grite_import grite_presence grite_client PRIVATE CLI11::CLI11)
target_compile_definitions(grite_commands PRIVATE GRITE_VERSION="${PROJECT_VERSION}")
grite_library(setup PUBLIC grite_commands)
grite_library(mcp PUBLIC grite_commands)
grite_library(daemon PUBLIC grite_commands grite_mcp grite_setup PRIVATE Boost::headers)

add_executable(grite-core daemon/main.cpp)
target_link_libraries(grite-core PRIVATE grite_daemon)

# The client compiles the few sources that it shares once more, since their libraries bring shared ones along,
# and loading a single shared library takes longer than all else that the client does.
file(GLOB client_sources CONFIGURE_DEPENDS client/*.cpp)
add_executable(grite ${client_sources} base/id.cpp base/text.cpp base/time.cpp host/repository.cpp
                     os/child.cpp os/environment.cpp os/file.cpp os/process.cpp os/system_world.cpp)
target_include_directories(grite PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(grite PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(grite PRIVATE GRITE_VERSION="${PROJECT_VERSION}")
target_compile_options(grite PRIVATE -ffunction-sections -fdata-sections)
target_link_options(grite PRIVATE LINKER:--gc-sections)
if(GRITE_CAN_LINK_STATICALLY)
  target_link_options(grite PRIVATE -static)
endif()
add_dependencies(grite grite-core)

install(TARGETS grite DESTINATION bin)
install(TARGETS grite-core DESTINATION libexec/grite)
