#pragma once

#include "grite/base/json_fwd.h"
#include "grite/tables/results_folder.h"

namespace grite::kernels {

/// With a column for each member of the first row.
std::string csv_of_rows(const Json& rows);

/// Writes the `summary` of a study's tables as STUDY.csv and STUDY.svg, and each other as STUDY-TABLE.csv.
void save_study(const ResultsFolder& folder, const std::string& study, const Json& tables);

}  // namespace grite::kernels
