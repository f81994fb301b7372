# Each folder links only folders above it.
grite_library(trace PUBLIC grite_state)
grite_library(detectors PUBLIC grite_trace)
grite_library(analysis PUBLIC grite_detectors grite_view)
grite_library(report PUBLIC grite_analysis grite_commands PRIVATE PkgConfig::sodium)
grite_library(commands NAME miner_commands PUBLIC grite_report)
grite_extension(grite-mine commands/main.cpp grite_miner_commands)

set(modules format dom axis painter timeline list history report)
list(TRANSFORM modules REPLACE ".+" "report/page/\\0.js")
grite_embed(grite_report report_js ${modules})
grite_embed(grite_report report_css report/page/report.css)
grite_embed(grite_report report_html report/page/report.html)
