# Each folder links only folders before it.
foreach(folder format backend ops draft cpu gpu python oracle timing gate study commands)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
