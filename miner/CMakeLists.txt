# Each folder links only folders above it.
grite_library(trace PUBLIC grite_state)
grite_library(detectors PUBLIC grite_trace)
grite_library(analysis PUBLIC grite_detectors grite_view)
grite_library(report PUBLIC grite_analysis grite_commands PRIVATE PkgConfig::sodium)
grite_library(commands NAME miner_commands PUBLIC grite_report)
grite_library(board PUBLIC grite_report PRIVATE Boost::headers PkgConfig::sodium)
# Beast is slow to compile, and the rest of the folder changes more often.
set_source_files_properties(board/http.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
grite_extension(grite-mine commands/main.cpp grite_miner_commands)
target_link_libraries(grite-mine PRIVATE grite_board)

set(shared format dom axis painter timeline history)
list(TRANSFORM shared REPLACE ".+" "report/page/\\0.js")
grite_embed(grite_report report_js ${shared} report/page/list.js report/page/report.js)
grite_embed(grite_report report_css report/page/theme.css report/page/report.css)
grite_embed(grite_report report_html report/page/report.html)

set(modules link rows cards details board)
list(TRANSFORM modules REPLACE ".+" "board/page/\\0.js")
grite_embed(grite_board board_js ${shared} ${modules})
grite_embed(grite_board board_css report/page/theme.css board/page/board.css)
grite_embed(grite_board board_html board/page/board.html)
