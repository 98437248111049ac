cmake_minimum_required(VERSION 3.20.6...3.28.0 FATAL_ERROR)

project(ssmkit)

# The addresses are placeholders until the project has a home. ssmkit.json holds one more.
set(EXTENSION_HOMEPAGE "https://example.org/ssmkit")
set(EXTENSION_ICONURL "https://example.org/ssmkit/SSMBuilder/Resources/Icons/SSMBuilder.png")
set(EXTENSION_SCREENSHOTURLS "https://example.org/ssmkit/Resources/Screenshots/outline.png")
set(EXTENSION_CONTRIBUTORS "The ssmkit contributors")
set(EXTENSION_DESCRIPTION "Statistical shape models from raw scans and one outline, fitted to new scans with their uncertainty. Research software, not a medical device.")
set(EXTENSION_DEPENDS "NA")
set(EXTENSION_LICENSE_FILE "${CMAKE_CURRENT_SOURCE_DIR}/LICENSE.txt")
set(EXTENSION_README_FILE "${CMAKE_CURRENT_SOURCE_DIR}/README.md")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

# Installs every file that matches the patterns after `name`, so that no list can fall behind.
function(ssmkit_add_files name)
  file(GLOB_RECURSE resources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${ARGN})
  list(FILTER resources EXCLUDE REGEX "(^|/)(__pycache__/|\\.|CMakeLists\\.txt$)")
  set(scripts ${resources})
  list(FILTER scripts INCLUDE REGEX "\\.py$")
  list(FILTER resources EXCLUDE REGEX "\\.py$")
  slicerMacroBuildScriptedModule(NAME ${name} SCRIPTS ${scripts} RESOURCES ${resources})
endfunction()

# The engine goes beside the modules, into the one folder that Slicer puts on the Python path.
ssmkit_add_files(ssmkit "ssmkit/*")
add_subdirectory(SSMBuilder)
add_subdirectory(ParticleNBPRegistration)

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})
