# Stands in for a Slicer build tree, with the one macro that decides what an extension installs.
set(Slicer_USE_FILE "${CMAKE_CURRENT_LIST_DIR}/Nothing.cmake")
set(Slicer_EXTENSION_GENERATE_CONFIG "${Slicer_USE_FILE}")
set(Slicer_EXTENSION_CPACK "${Slicer_USE_FILE}")

# Each file, named from the calling folder, keeps its relative path in the folder of all modules.
function(slicerMacroBuildScriptedModule)
  cmake_parse_arguments(GIVEN "" "NAME" "SCRIPTS;RESOURCES" ${ARGN})
  if(NOT GIVEN_NAME OR NOT GIVEN_SCRIPTS OR GIVEN_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "A module needs a NAME and SCRIPTS, and may have RESOURCES.")
  endif()
  foreach(path IN LISTS GIVEN_SCRIPTS GIVEN_RESOURCES)
    cmake_path(GET path PARENT_PATH folder)
    install(FILES "${path}" DESTINATION "lib/Slicer/qt-scripted-modules/${folder}")
  endforeach()
endfunction()
