# Each folder links only folders before it.
foreach(folder format backend ops draft cpu gpu python oracle timing gate study commands)
  add_subdirectory(${folder})
endforeach()
# The other folders have compiler options of their own, which a precompiled header would not match.
foreach(folder backend draft cpu gpu python timing gate commands)
  target_precompile_headers(kernels_${folder} REUSE_FROM grite_base)
endforeach()
