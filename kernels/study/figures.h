#pragma once

#include "grite/base/json_fwd.h"
#include "grite/tables/results_folder.h"

namespace grite::kernels {

/// Writes the `summary` of a study's tables as STUDY.csv and STUDY.svg, and each other as STUDY-TABLE.csv.
void save_study(const ResultsFolder& folder, const std::string& study, const Json& tables);

}  // namespace grite::kernels
